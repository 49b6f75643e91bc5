# A lab's image for `murmur serve python`. Build it in a folder that has your episodes, a
# requirements.txt with their libraries, and the wheel that `npm run wheel` makes:
#   docker build -f infra/python.Dockerfile -t episodes:1 FOLDER

# The wheel brings Node, which needs glibc.
FROM python:3.13-slim-bookworm
WORKDIR /lab
COPY murmur_sim-*.whl requirements.txt /tmp/
RUN pip install --no-cache-dir /tmp/murmur_sim-*.whl --requirement /tmp/requirements.txt
COPY *.py ./
USER 1000:1000
EXPOSE 7418
ENTRYPOINT ["murmur"]
