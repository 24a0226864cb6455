# bootdiff and the kubectl that `bootdiff collect` runs. The build's context is a folder that holds the
# static bootdiff binary and LICENSE. The base has a shell, since CI jobs need one in their image.
FROM alpine:3.22

ARG TARGETARCH
ARG KUBECTL_VERSION=v1.34.3
WORKDIR /usr/local/bin
RUN url="https://dl.k8s.io/release/$KUBECTL_VERSION/bin/linux/$TARGETARCH/kubectl" \
    && wget -q -O kubectl "$url" \
    && checksum=$(wget -q -O - "$url.sha256") \
    && echo "$checksum  kubectl" > kubectl.sha256 \
    && sha256sum -c kubectl.sha256 \
    && rm kubectl.sha256 \
    && chmod 755 kubectl \
    && adduser -D -u 65532 bootdiff

COPY bootdiff /usr/local/bin/
COPY LICENSE /usr/share/licenses/bootdiff/

# A number lets the kubelet verify `runAsNonRoot`.
USER 65532
WORKDIR /home/bootdiff
CMD ["bootdiff", "--help"]
