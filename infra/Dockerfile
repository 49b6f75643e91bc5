# From the repository's root: docker build -f infra/Dockerfile -t murmur:0.3.0 .
# Debian, because Temporal's native core needs glibc.

FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . ./
RUN npm run build && rm -r dist/scripts
RUN npm prune --omit=dev --ignore-scripts
# The core comes for five platforms, with its Rust source: 130 MB that is never loaded.
RUN cd node_modules/@temporalio/core-bridge \
  && find releases -mindepth 1 -maxdepth 1 ! -name "$(uname -m)-unknown-linux-gnu" -exec rm -r {} + \
  && rm -r sdk-core
# The core reads the system's CAs, which the slim image lacks. Node carries a set.
RUN node -p "tls.rootCertificates.join('\n')" > ca-certificates.crt
RUN chmod +x dist/services/cli/main.js && mkdir bin && ln -s /app/dist/services/cli/main.js bin/murmur

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/examples examples
COPY --from=build /app/package.json ./
COPY --from=build /app/bin /usr/local/bin
COPY --from=build /app/ca-certificates.crt /etc/ssl/certs/
ENV NODE_ENV=production
USER 1000:1000
EXPOSE 7410
ENTRYPOINT ["node", "/app/dist/services/cli/main.js"]
