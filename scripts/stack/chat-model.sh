# A small real model on llama.cpp. Sets model_flags, which point Fred at it.
chat_model=HuggingFaceTB/SmolLM2-360M-Instruct

start_chat_model() {
  [ -z "${model_flags+set}" ] || return 0
  install llama 'llama.cpp=9222=cpu*'
  local weights=$stack/smollm2-360m-q8.gguf port
  [ -e "$weights" ] || convert_chat_model "$weights"
  port=$(free_port)
  start llama "$stack/llama/bin/llama-server" --model "$weights" --host 127.0.0.1 --port "$port" --offline --no-ui \
    --ctx-size 4096 --parallel 1 --temp 0 --n-predict 200 --jinja --chat-template-file scripts/stack/chat-template.jinja \
    --override-kv tokenizer.ggml.pre=str:smollm
  await llama curl --fail --noproxy '*' "http://127.0.0.1:$port/health"
  model_flags=(--model-url "http://127.0.0.1:$port/v1" --model smollm2)
}

# The model is published as safetensors. llama.cpp's package has no converter, and Ollama has.
convert_chat_model() {
  install ollama 'ollama=0.24.0=cpu*'
  local source=$run/smollm2 file ollama
  for file in config.json model.safetensors tokenizer.json tokenizer_config.json special_tokens_map.json; do
    curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$source/$file" \
      "https://huggingface.co/$chat_model/resolve/main/$file"
  done
  ollama=(env "HOME=$run" "OLLAMA_HOST=127.0.0.1:$(free_port)" OLLAMA_NO_CLOUD=1 "$stack/ollama/bin/ollama")
  start ollama "${ollama[@]}" serve
  await ollama "${ollama[@]}" list
  echo "FROM $source" >"$run/Modelfile"
  "${ollama[@]}" create smollm2 --file "$run/Modelfile" >/dev/null 2>&1
  "$stack/llama/bin/llama-quantize" "$("${ollama[@]}" show smollm2 --modelfile | sed -n 's/^FROM //p')" \
    "$1.part" Q8_0 >/dev/null 2>&1
  mv "$1.part" "$1"
}
