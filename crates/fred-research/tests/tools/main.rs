//! Every tool, called as the gate calls it, against servers on loopback.

mod databases;
mod failures;
mod fixtures;
mod grounding;
mod requests;
mod server;
mod web_search;
mod workspace;
