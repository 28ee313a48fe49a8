# From the repository's root: docker build -f deploy/Dockerfile -t adaptive-llm-gateway .
FROM node:24-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

# Every library is bundled, so the image needs no node_modules.
FROM node:24-slim
WORKDIR /app
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=build /source/dist dist
RUN chmod +x dist/cli.js \
  && ln -s /app/dist/cli.js /usr/local/bin/llm-gateway \
  && install -d -o node -g node -m 700 /data
ENV LLM_GATEWAY_DATA_DIR=/data LLM_GATEWAY_ALLOWED_HOSTS=localhost
USER node
VOLUME /data
EXPOSE 4788
HEALTHCHECK --start-period=10s CMD ["node", "-e", "fetch('http://127.0.0.1:4788/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["llm-gateway", "serve", "--host", "0.0.0.0"]
