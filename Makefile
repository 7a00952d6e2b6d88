# `make run ARGS="--port 9000"` passes flags to `fred serve`.
ARGS ?=
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))

.PHONY: run test test-stack code-quality debug-binary

run:
	@scripts/require cargo cc npm
	cargo run --locked --release -- serve $(ARGS)

test: debug-binary web/node_modules
	@scripts/require chromium
	cargo test --locked --workspace
	cd web && npm test && FRED=$(TARGET)/debug/fred npm run e2e

test-stack: debug-binary
	@scripts/require micromamba curl
	FRED=$(TARGET)/debug/fred scripts/test-stack

code-quality: web/node_modules
	@scripts/require cargo cc rustfmt clippy
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cd web && npm run lint && npm run typecheck

# The tests run offline, so the embedding model is fetched first.
debug-binary:
	@scripts/require cargo cc npm
	cargo build --locked --workspace --all-targets
	$(TARGET)/debug/fred models pull

web/node_modules: web/package-lock.json
	@scripts/require npm
	cd web && npm ci --no-audit --no-fund
	@touch $@
