# Other people's clients: the Python Fred's packages, and OpenAI's.
python_packages=('fred-runtime[app]==4.5.9' fred-sdk==4.5.9 fred-core==4.5.9 openai==3.77.0)

install_python() {
  install python python=3.12 pip
  local installed=$stack/python/.packages
  [ "$(cat "$installed" 2>/dev/null)" = "${python_packages[*]}" ] && return
  "$stack/python/bin/pip" install --quiet --root-user-action ignore "${python_packages[@]}"
  echo "${python_packages[*]}" >"$installed"
}

# check_with_python NAME: runs checks/NAME.py against $fred_url, with no telemetry and none of the user's settings.
check_with_python() {
  local check=$PWD/scripts/stack/checks/$1.py
  install_python
  mkdir -p "$run/home"
  (cd "$run/home" && env -i "HOME=$run/home" USER=tester LANG=C.UTF-8 "PATH=$stack/python/bin:/usr/bin:/bin" \
    DO_NOT_TRACK=1 OTEL_SDK_DISABLED=true LANGSMITH_TRACING=false LANGFUSE_TRACING_ENABLED=false \
    HF_HUB_OFFLINE=1 FASTMCP_CHECK_FOR_UPDATES=off "FRED_URL=$fred_url" python -B "$check" --verbose)
}
