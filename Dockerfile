FROM rust:1-bookworm AS build
WORKDIR /build
COPY . .
RUN cargo install --locked --path . --root /out

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home jmcp
COPY --from=build /out/bin/jmcp /usr/local/bin/
USER jmcp
WORKDIR /home/jmcp
# Docker's default profile forbids the namespaces of Chromium's sandbox, so the container is the boundary.
ENV JMCP_BROWSER_ARG=--no-sandbox
EXPOSE 8080
# tini reaps the processes that a browser leaves when it ends.
ENTRYPOINT ["tini", "--", "jmcp"]
CMD ["serve"]
