# Build it in a folder that holds the package, which "npm pack" makes in a clone of dialeval.
FROM node:22-slim
COPY dialeval-*.tgz /tmp/
# Node finds /node_modules from any folder, so the scoring program needs no packages of its own.
RUN ONNXRUNTIME_NODE_INSTALL=skip npm install --prefix / /tmp/dialeval-*.tgz
