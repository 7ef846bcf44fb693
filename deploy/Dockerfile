# From the repository's root: docker build --file deploy/Dockerfile --tag belfry:0.3.0 .
# Install scripts stay off: `prepare` would build before the sources are there.

FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY shared shared
COPY services services
RUN npm run build && chmod +x dist/services/cli/main.js
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
WORKDIR /app
ENV NODE_ENV=production
# Node 24 would grow the young generation further, which costs the writer 90 MiB and saves it no CPU.
ENV NODE_OPTIONS=--max-semi-space-size=16
ENV PATH=/app/bin:$PATH
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json ./
COPY migrations migrations
COPY deploy/postgres deploy/postgres
RUN mkdir bin && ln -s ../dist/services/cli/main.js bin/belfry && ln -s ../deploy/postgres/grant.js bin/belfry-grant
# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENTRYPOINT ["belfry"]
CMD ["--help"]
