# The image for SageMaker, which starts it with the argument "serve". Build it from the repository's root:
#   docker build --file packaging/Dockerfile --tag voxmill .
FROM debian:12-slim AS build
COPY . /source
RUN /source/scripts/build && cmake --install /source/build --prefix /installed

FROM debian:12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates libarchive13 libavcodec59 \
    libavformat59 libavutil57 libcsv3 libcurl4 libfmt9 libprometheus-cpp-core1.0 libspdlog1.10 \
    libsqlite3-0 libssl3 libswresample4 libutf8proc2 libyaml-0-2 && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed /usr/local
LABEL com.amazonaws.sagemaker.capabilities.accept-bind-to-port=true

# SageMaker checks its callers itself, and forwards no key.
ENV VOXMILL_HOST=0.0.0.0
ENV VOXMILL_ALLOW_NO_KEY=true
ENV VOXMILL_MODEL=/opt/ml/model/model.voxmill
ENV VOXMILL_STATE_DIR=/tmp/voxmill/state
ENV VOXMILL_CACHE=/tmp/voxmill/cache
EXPOSE 8080
ENTRYPOINT ["voxmill"]
CMD ["serve"]
