//! Tests of the real binary, through its API and its commands.
//!
//! They use SQLite, or a new database each on the server that `FRED_TEST_POSTGRES_URL` names.

#![allow(clippy::unwrap_used)]

mod access;
mod accounts;
mod chat;
mod commands;
mod crashes;
mod documents;
mod embedder;
mod erasure;
mod golden;
mod harness;
mod killed_turns;
mod openai;
mod pauses;
mod profiles;
mod prompts;
mod repl;
mod research_assistant;
mod runs;
mod search;
mod startup;
mod streams;
mod support;
mod teams;
mod wiki;
mod wiki_proposals;
mod workspaces;
