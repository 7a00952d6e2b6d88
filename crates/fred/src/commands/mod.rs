//! What each subcommand does. Results go to standard output; progress and notices to standard error.

mod accounts;
mod add;
mod answer;
mod ask;
mod chat;
mod convert;
mod doctor;
mod models;
mod output;
mod research;
mod search;
mod serve;

pub use accounts::{token, user};
pub use add::add;
pub use ask::ask;
pub use chat::chat;
pub use convert::convert;
pub use doctor::doctor;
pub use models::pull_models;
pub use output::{log_to_stderr, notice, printable};
pub use research::research;
pub use search::search;
pub use serve::serve;
