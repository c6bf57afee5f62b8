FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgresql]" \
    && rm -r /source \
    && useradd --create-home permitwork
USER permitwork
WORKDIR /home/permitwork
ENV MCP_TRANSPORT=http MCP_SERVER_HOST=0.0.0.0 MCP_LOG_TO_CONSOLE=true
EXPOSE 8001
HEALTHCHECK CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8001/readyz')"]
ENTRYPOINT ["permitwork"]
