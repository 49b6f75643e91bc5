#!/usr/bin/env bash
#SBATCH --job-name=murmur
#SBATCH --nodes=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=32G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@300
#SBATCH --open-mode=append
#
# Runs a sweep and its model server on one node, and goes on where it was when it is requeued:
#
#   sbatch job.sbatch debate.yaml Qwen3-8B-Q8_0.gguf --set model.think=true --set model.max_tokens=4096
#
# It needs `murmur`, `python3` and llama.cpp's `llama-server` on the PATH. The sweep's parameter
# `model` is set to the served one, and further arguments go to `murmur run`. Submit one job at a
# time for a sweep and a model.
set -euo pipefail

sweep=${1:?give a sweep file}
weights=${2:?give a GGUF file}
shift 2
: "${SLOTS:=16}" "${SLOT_TOKENS:=8192}" "${CHECKPOINT_SECONDS:=300}" "${RESULTS:=results}"

model=$(basename "$weights" .gguf)
name=$(printf %s "$(basename "${sweep%.*}")-$model" | tr -c 'A-Za-z0-9_-' - | cut -c -80)
checkpoint=$RESULTS/$name/sweep.gz

# The live folder is on this node's own disk. Only whole archives go to the shared one.
scratch=$(mktemp -d -p "${SLURM_TMPDIR:-${TMPDIR:-/tmp}}")
export MURMUR_HOME=$scratch/home MURMUR_CONFIG=$scratch/murmur.yaml
# Calls in flight may take most of the five minutes before the time limit.
export MURMUR_GRACE_SECONDS=180
trap 'kill -KILL $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

# USR1 comes five minutes before the time limit, and TERM with preemption or scancel.
signal=
trap 'signal=USR1' USR1
trap 'signal=TERM' TERM

# Other jobs may share the node, so the server gets a free port and a key.
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
LLAMA_API_KEY=$(python3 -c 'import secrets; print(secrets.token_hex())')
export LLAMA_API_KEY

cat >"$MURMUR_CONFIG" <<END
endpoints:
  node: { api: openai, urls: ['http://127.0.0.1:$port/v1'], key_env: LLAMA_API_KEY, concurrency: $SLOTS }
END

llama-server --model "$weights" --alias "$model" --host 127.0.0.1 --port "$port" \
  --parallel "$SLOTS" --ctx-size $((SLOTS * SLOT_TOKENS)) &
server=$!

is_up() { kill -0 "$1" 2>/dev/null; }
is_healthy() {
  python3 -c 'import http.client, sys
server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
server.request("GET", "/health")
sys.exit(server.getresponse().status != 200)' "$port" 2>/dev/null
}
save() { murmur archive "$name" --out "$checkpoint"; }
leave() {
  if [[ $signal == USR1 ]]; then scontrol requeue "$SLURM_JOB_ID"; fi
  exit 1
}

if [[ -e $checkpoint ]]; then murmur import "$checkpoint"; fi

until is_healthy; do
  if [[ -n $signal ]]; then leave; fi
  is_up "$server" || { echo 'The model server did not start.' >&2; exit 1; }
  sleep 1
done

murmur run "$sweep" --name "$name" --model "node/$model" "$@" &
run=$!

saved=$SECONDS
while is_up "$run" && is_up "$server" && [[ -z $signal ]]; do
  if ((SECONDS - saved >= CHECKPOINT_SECONDS)); then
    save || echo 'This checkpoint failed, and the last one stands.' >&2
    saved=$SECONDS
  fi
  sleep 1 || true
done

# Murmur stores the calls in flight before it ends. After TERM, Slurm kills the job within 30 seconds,
# and has stopped the server too. That time is for the archive, so a second signal drops those calls.
kill "$run" 2>/dev/null || true
while is_up "$run"; do
  sleep 1 || true
  if [[ $signal == TERM ]]; then kill "$run" 2>/dev/null || true; fi
done

# A further signal must not cut the last save short.
trap '' USR1 TERM
code=0
wait "$run" || code=$?
if ((code == 2)); then exit 2; fi
save
if ((code != 0)); then leave; fi

murmur export "$name" --all --prompts --format parquet --out "$RESULTS/$name/tables"
murmur report "$name" --out "$RESULTS/$name/report"
