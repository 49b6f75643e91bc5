#!/bin/bash
# isolate.sh FOLDER COMMAND...
# Runs a command where a kubelet can work and change nothing of the machine's. It has its own cgroups, processes
# and mounts, and a network with no link to any other. All of them end with it.
set -euo pipefail
folder=$1

if [ $$ != 1 ]; then
  # Below the caller's cgroups, so that their limits still hold.
  made=()
  remove_cgroups() {
    for cgroup in "${made[@]}"; do
      for _ in {1..30}; do find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null && break || sleep 1; done
    done
  }
  trap remove_cgroups EXIT

  while IFS=: read -r _ controller path; do
    [ -n "$controller" ] || continue
    parent=/sys/fs/cgroup/${controller#name=}$path
    mkdir "$parent/murmur-pods-$$"
    made+=("$parent/murmur-pods-$$")
    if [ "$controller" = cpuset ]; then cp "$parent"/cpuset.{cpus,mems} "${made[-1]}"; fi
  done </proc/self/cgroup

  (
    for cgroup in "${made[@]}"; do echo "$BASHPID" >"$cgroup/cgroup.procs"; done
    exec unshare --cgroup --ipc --mount --net --pid --uts --fork --kill-child --mount-proc bash "$0" "$@"
  )
  exit
fi

mkdir -p "$folder"/{lib,log,net,sysctl}

# Only the settings under net/ belong to a namespace, so the others become read-only.
mount --bind /proc/sys/net "$folder/net"
mount --bind -o ro /proc/sys /proc/sys
mount --move "$folder/net" /proc/sys/net

# A kubelet will not start unless it reads these values, so it is shown files that hold them.
while read -r setting value; do
  shown=$folder/sysctl/${setting##*/}
  echo "$value" >"$shown"
  mount --bind "$shown" "/proc/sys/$setting"
done <<SETTINGS
kernel/keys/root_maxbytes 25000000
kernel/keys/root_maxkeys 1000000
kernel/panic 10
kernel/panic_on_oops 1
vm/overcommit_memory 1
vm/panic_on_oom 0
SETTINGS
mount --bind /dev/null /dev/kmsg

# kube-proxy would resize the machine's table of connections through /sys.
umount --lazy /sys
mount -t sysfs -o ro sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
while IFS=: read -r _ controller path; do
  [ -n "$controller" ] || continue
  [ "$path" = / ]
  mkdir "/sys/fs/cgroup/${controller#name=}"
  mount -t cgroup -o "${controller/name=/none,name=}" cgroup "/sys/fs/cgroup/${controller#name=}"
done </proc/self/cgroup

mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm
mount --bind "$folder/lib" /var/lib
mount --bind "$folder/log" /var/log
mount --make-rshared /

hostname node
ip link set lo up
shift
"$@"
