//! The rules of the golden suite, which asks a live service questions whose answers are known.
//! Nothing here does I/O: a client gathers [`Attempt`]s, and each rule returns their faults.

mod attempt;
mod baseline;
mod case;
pub mod judge;
mod values;

pub use attempt::Attempt;
pub use baseline::Baseline;
pub use case::{Case, Source, Suite};
pub use values::holds_value;

/// One answer proves nothing, because a model does not give the same one twice.
pub const ATTEMPTS: usize = 3;

/// A case, and what the service answered each time.
pub struct Trial<'a> {
    pub case: &'a Case,
    pub attempts: Vec<Attempt>,
}
