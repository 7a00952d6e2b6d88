# The research assistant on kimi-k2.6:cloud, through a local Ollama that is signed in (`ollama signin`).
# A cloud model runs on Ollama's servers, so questions and results leave this machine.
#
#   fred serve --config examples/research/kimi-ollama.yaml

model:
  provider: ollama
  url: http://127.0.0.1:11434
  name: kimi-k2.6:cloud
  context_tokens: 131072

research:
  # Set to true to offer the assistant in chat as well, to every user.
  chat: false
  web_search:
    provider: ollama
    url: http://127.0.0.1:11434/api/experimental/web_search
  runs:
    slots: 1
    time_limit_s: 900
    retention_s: 3600
