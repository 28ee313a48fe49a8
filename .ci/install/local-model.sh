#!/bin/bash
# Ollama, with a small chat model and an embedding model imported from their publishers' weights.
set -euo pipefail
exec 3>&1 1>&2
root=${TOOLS:?}/ollama
models=$TOOLS/ollama-models

[ -x "$root/bin/ollama" ] || micromamba create -y -q -p "$root" -c conda-forge 'ollama=0.24.0=cpu*'

# Through the API, since `ollama create` leaves out files in subfolders.
import() {
  local name=$1 repository=$2 fields=$3 files='' digest
  shift 3
  for file in config.json model.safetensors tokenizer.json tokenizer_config.json special_tokens_map.json "$@"; do
    curl -fsSL --retry 3 -o "$work/blob" "https://huggingface.co/$repository/resolve/main/$file"
    digest=sha256:$(sha256sum "$work/blob" | cut -d ' ' -f 1)
    curl -fsS --noproxy '*' -X POST -T "$work/blob" "$api/blobs/$digest"
    files+=", \"$file\": \"$digest\""
  done
  curl -sS --noproxy '*' "$api/create" -d "{\"model\": \"$name\", \"stream\": false, \"files\": {${files#,}} $fields}" |
    tee "$work/outcome"
  grep -q '"success"' "$work/outcome"
}

if [ ! -e "$models/imported" ]; then
  work=$(mktemp -d)
  port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close() })")
  api=http://127.0.0.1:$port/api
  env -i HOME="$work" OLLAMA_HOST="127.0.0.1:$port" OLLAMA_MODELS="$models" OLLAMA_NO_CLOUD=1 \
    "$root/bin/ollama" serve >"$work/log" 2>&1 3>&- &
  server=$!
  trap 'kill $server; rm -rf "$work"' EXIT
  curl -fs --noproxy '*' --retry 60 --retry-connrefused --retry-delay 1 "$api/version"

  chatml='{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n'
  # One thread, since several spin on each other when the machine is busy.
  parameters='{"stop": ["<|im_end|>"], "num_thread": 1}'
  import smollm2 HuggingFaceTB/SmolLM2-135M-Instruct ", \"template\": \"$chatml\", \"parameters\": $parameters"
  import all-minilm sentence-transformers/all-MiniLM-L6-v2 '' modules.json 1_Pooling/config.json
  touch "$models/imported"
fi

echo "export TEST_OLLAMA=$root/bin/ollama" >&3
echo "export TEST_OLLAMA_MODELS=$models" >&3
