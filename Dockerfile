FROM python:3.11.13-slim-bookworm AS base

FROM base AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/handbell \
    && /opt/handbell/bin/pip install --no-cache-dir --constraint requirements-dev.txt .

FROM base
RUN useradd --uid 10001 --create-home handbell
COPY --from=build /opt/handbell /opt/handbell
ENV PATH=/opt/handbell/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/handbell
EXPOSE 8025 9191
CMD ["handbell", "run"]
