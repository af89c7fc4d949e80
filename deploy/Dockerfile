FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /source/
COPY moodtide /source/moodtide
RUN pip install --no-cache-dir '/source[stream]' \
    && useradd --create-home --uid 10001 moodtide \
    && install -d -o moodtide -m 700 /keys

USER moodtide
WORKDIR /home/moodtide
ENV MOODTIDE_KEY_FILE=/keys/pseudonym.key
ENTRYPOINT ["moodtide"]
