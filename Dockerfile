# dialeval with its models, for CI without a network. This image has never been built.
#
#   docker build -t dialeval .
#   docker run --rm --network none -v "$PWD:/data" dialeval dialeval score results.jsonl
FROM node:22-slim AS package
ENV ONNXRUNTIME_NODE_INSTALL=skip
WORKDIR /source
COPY . .
RUN npm ci && npm pack

FROM node:22-slim
ENV ONNXRUNTIME_NODE_INSTALL=skip HF_HOME=/opt/huggingface
RUN --mount=from=package,source=/source,target=/source npm install -g /source/dialeval-*.tgz && npm cache clean --force

# To fetch the models of other presets, build with --build-arg PRESETS="default quality".
ARG PRESETS="default chatbot"
RUN for preset in $PRESETS; do dialeval models fetch --preset "$preset" || exit; done && chmod -R a+rX "$HF_HOME"
ENV HF_HUB_OFFLINE=1
WORKDIR /data
