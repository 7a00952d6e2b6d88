//! Durable background work.
//!
//! A task is a row, written in the transaction that calls for it. A worker leases it, and each of
//! the worker's writes checks the lease, so a worker that was given up on can change nothing.

mod erasure;
mod handler;
mod lease;
mod queue;
mod worker;

pub use erasure::{Eraser, Erasure, ErasureHook};
pub use handler::{Handler, Job, TaskError};
pub use lease::{Done, Lease};
pub use queue::Tasks;
