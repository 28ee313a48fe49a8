#!/bin/bash
# Ollama, with a small chat model and an embedding model imported from their publishers' weights.
set -euo pipefail
exec 3>&1 1>&2
root=${TOOLS:?}/ollama
models=$TOOLS/ollama-models

[ -x "$root/bin/ollama" ] || micromamba create -y -q -p "$root" -c conda-forge 'ollama=0.24.0=cpu*'

download() {
  local repository=$1 folder=$2
  shift 2
  for file in "$@"; do
    curl -fsSL --retry 3 --create-dirs -o "$folder/$file" "https://huggingface.co/$repository/resolve/main/$file"
  done
}

if [ ! -e "$models/imported" ]; then
  work=$(mktemp -d)
  port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close() })")
  ollama=(env -i HOME="$work" OLLAMA_HOST="127.0.0.1:$port" OLLAMA_MODELS="$models" OLLAMA_NO_CLOUD=1 "$root/bin/ollama")
  "${ollama[@]}" serve 2>"$work/log" &
  server=$!
  trap 'kill $server; rm -rf "$work"' EXIT

  common=(config.json model.safetensors tokenizer.json tokenizer_config.json special_tokens_map.json)
  download HuggingFaceTB/SmolLM2-135M-Instruct "$work/smollm2" "${common[@]}"
  download sentence-transformers/all-MiniLM-L6-v2 "$work/all-minilm" "${common[@]}" modules.json 1_Pooling/config.json
  echo 'FROM .' >"$work/all-minilm/Modelfile"
  cat >"$work/smollm2/Modelfile" <<'END'
FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
END
  curl -fs --retry 60 --retry-connrefused --retry-delay 1 -o /dev/null "http://127.0.0.1:$port"
  for name in smollm2 all-minilm; do
    (cd "$work/$name" && "${ollama[@]}" create "$name" >"$work/create" 2>&1) || { tail -n 3 "$work/create"; exit 1; }
  done
  touch "$models/imported"
fi

echo "export TEST_OLLAMA=$root/bin/ollama" >&3
echo "export TEST_OLLAMA_MODELS=$models" >&3
