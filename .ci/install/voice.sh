#!/bin/bash
# Piper with one voice, whisper.cpp with openai/whisper-tiny, and ffmpeg.
set -euo pipefail
exec 3>&1 1>&2
here=$(dirname "$(readlink -f "$0")")
models=${TOOLS:?}/voice-models
voice=en_US-ljspeech-medium

download() {
  curl -fsSL --retry 3 --create-dirs -o "$2" "https://huggingface.co/$1"
}

command -v ffmpeg >/dev/null || { apt-get update -qq && apt-get install -y -qq --no-install-recommends ffmpeg; }
[ -x "$TOOLS/whisper/bin/whisper-cli" ] || micromamba create -y -q -p "$TOOLS/whisper" -c conda-forge whisper.cpp=1.8.3
[ -x "$TOOLS/piper/bin/piper" ] || { python3 -m venv "$TOOLS/piper" && "$TOOLS/piper/bin/pip" install -q piper-tts==1.8.0; }

if [ ! -d "$models" ]; then
  work=$(mktemp -d -p "$TOOLS")
  trap 'rm -rf "$work"' EXIT
  for file in $voice.onnx $voice.onnx.json; do
    download "rhasspy/piper-voices/resolve/main/en/en_US/ljspeech/medium/$file" "$work/models/$file"
  done
  for file in config.json vocab.json model.safetensors; do
    download "openai/whisper-tiny/resolve/main/$file" "$work/whisper/$file"
  done
  # Piper's environment has numpy.
  "$TOOLS/piper/bin/python" "$here/whisper-to-ggml.py" "$work/whisper" "$work/models/ggml-tiny.bin"
  mv "$work/models" "$models"
fi

echo "export TEST_WHISPER=$TOOLS/whisper/bin/whisper-cli" >&3
echo "export TEST_PIPER=$TOOLS/piper/bin/piper" >&3
echo "export TEST_VOICE_MODELS=$models" >&3
