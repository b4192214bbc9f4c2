# From the repository's root: docker build -f deploy/Dockerfile -t tailrace .

FROM node:24-bookworm-slim AS dependencies
WORKDIR /opt/tailrace
COPY package.json pnpm-lock.yaml pnpm-workspace.yaml ./
RUN npx --yes "$(node -p "require('./package.json').packageManager")" install --prod --frozen-lockfile --ignore-scripts

FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm run build

FROM node:24-bookworm-slim
WORKDIR /opt/tailrace
COPY --from=dependencies /opt/tailrace/node_modules node_modules
COPY --from=build /src/package.json ./
COPY --from=build /src/dist dist
# A new named volume takes its owner from the folder that it is mounted on.
RUN chmod +x dist/tailrace.cjs && mkdir bin && ln -s ../dist/tailrace.cjs bin/tailrace \
    && install -d -o 1000 -g 1000 /var/lib/tailrace
ENV PATH=/opt/tailrace/bin:$PATH
WORKDIR /var/lib/tailrace
# The base image's "node" user, by number so that an orchestrator can tell that it is not root.
USER 1000:1000
EXPOSE 9080 9092 9190 9290
# No shell stands between the engine and the service, so SIGTERM reaches it.
ENTRYPOINT ["tailrace"]
CMD ["--help"]
