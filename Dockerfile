FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir -c requirements/constraints.txt '.[server,rdf]'

FROM python:3.12-slim
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH
RUN useradd --create-home --uid 10001 tools
# A number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /home/tools
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["ontology-tools"]
# As it stands this refuses to start: say who may call, with --issuer, --tokens or --no-auth.
CMD ["serve", "--http", "--host", "0.0.0.0"]
