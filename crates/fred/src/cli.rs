//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, builder::BoolishValueParser};
use fred_access::AuthMode;
use fred_runtime::ModelFlags;
use fred_sdk::SearchPolicy;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use url::Url;

pub const PARSER_PROCESS: &str = "parser-process";

/// AI agents over your documents, with a citation for every answer.
#[derive(Parser)]
#[command(name = "fred", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the web app and the API
    Serve(ServeOptions),
    /// Add files or whole folders, and wait until they are indexed
    Add(AddOptions),
    /// Find the passages that match a query
    Search(SearchOptions),
    /// Answer a question from the documents, with citations
    Ask(AskOptions),
    /// Talk with an agent, and inspect sessions and checkpoints
    Chat(ChatOptions),
    /// Answer a scientific question from public databases, with a record of every lookup
    Research(ResearchOptions),
    /// Create an account, or reset its password
    #[command(subcommand)]
    User(UserCommand),
    /// Manage the tokens with which programs act for a user
    #[command(subcommand)]
    Token(TokenCommand),
    /// Check the installation
    Doctor(DoctorOptions),
    /// Print a file as Markdown
    Convert { file: PathBuf },
    /// Manage the models that run inside Fred
    #[command(subcommand)]
    Models(ModelsCommand),
    #[command(name = PARSER_PROCESS, hide = true)]
    ParserProcess,
}

#[derive(Subcommand)]
pub enum ModelsCommand {
    /// Download the embedding model now, for instance to copy it to a machine with no network
    Pull(Settings),
}

/// What any command that may run a server can be told. Each overrides the configuration file.
#[derive(Args, Clone)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Where documents and conversations are kept [default: ~/.local/share/fred]
    #[arg(long, env = "FRED_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// A YAML configuration file; CONFIG_FILE also names one
    #[arg(long, env = "FRED_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub chat: ModelFlags,
    /// Where the embedding model is kept [default: ~/.cache/fred/models]
    #[arg(long, env = "FRED_MODELS_DIR", value_name = "DIR")]
    pub models_dir: Option<PathBuf>,
    /// Where the embedding model is downloaded from [default: https://huggingface.co]
    #[arg(long, env = "FRED_HUB_URL", value_name = "URL", hide_env_values = true)]
    pub hub_url: Option<Url>,
    /// Never download anything, nor ask a science database whose address is not set
    #[arg(long, env = "FRED_OFFLINE", value_parser = BoolishValueParser::new())]
    pub offline: bool,
}

#[derive(Args)]
pub struct ServeOptions {
    /// The address to listen on [default: 127.0.0.1]
    #[arg(long, env = "FRED_HOST")]
    pub host: Option<String>,
    /// The port to listen on; 0 picks a free one [default: 8105]
    #[arg(long, env = "FRED_PORT")]
    pub port: Option<u16>,
    /// `local`: one user, on loopback only. `accounts`: people sign in. `none`: no security, on any
    /// address [default: local until there is an account]
    #[arg(long, env = "FRED_AUTH", value_name = "MODE")]
    pub auth: Option<AuthMode>,
    /// The https:// address at which a proxy serves Fred
    #[arg(long, env = "FRED_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<Url>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct ClientOptions {
    /// A running Fred to use, instead of the data folder
    #[arg(long, env = "FRED_URL")]
    pub url: Option<Url>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct AddOptions {
    /// A directory becomes a folder of the same name; hidden files in it are left out
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The folder to put them in, such as hr/2026
    #[arg(long)]
    pub folder: Option<String>,
    #[command(flatten)]
    pub client: ClientOptions,
}

#[derive(Args)]
pub struct SearchOptions {
    #[arg(required = true)]
    pub query: Vec<String>,
    /// How many passages to show
    #[arg(long, default_value_t = 10, value_name = "N")]
    pub top_k: usize,
    /// `hybrid`, `semantic` (meaning alone) or `strict` (every keyword)
    #[arg(long, default_value = "hybrid", value_parser = by_wire_name::<SearchPolicy>)]
    pub policy: SearchPolicy,
    #[command(flatten)]
    pub client: ClientOptions,
}

#[derive(Args)]
pub struct AskOptions {
    #[arg(required = true)]
    pub question: Vec<String>,
    #[command(flatten)]
    pub client: ClientOptions,
}

#[derive(Args)]
pub struct ChatOptions {
    /// The agent to talk with [default: the server's first]
    #[arg(long, value_name = "ID")]
    pub agent: Option<String>,
    /// The session to continue or start [default: a new one]
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// The team to act in [default: your personal one]
    #[arg(long, value_name = "ID")]
    pub team: Option<String>,
    #[command(flatten)]
    pub client: ClientOptions,
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(disable_help_subcommand = true)]
pub struct ResearchOptions {
    #[command(subcommand)]
    pub command: Option<ResearchCommand>,
    #[arg(required = true)]
    pub question: Vec<String>,
    /// How many model turns it may take, 1 to 200 [default: 30]
    #[arg(long, value_name = "N")]
    pub max_iterations: Option<u32>,
    #[command(flatten)]
    pub client: ClientOptions,
}

#[derive(Subcommand)]
pub enum ResearchCommand {
    /// Ask questions whose answers are known, and refuse a service that gets them wrong
    Golden(Box<GoldenOptions>),
    /// Save a database's reply, and print the `source` of a golden case
    Capture(Box<CaptureOptions>),
}

#[derive(Args)]
pub struct GoldenOptions {
    /// A YAML file of cases
    pub cases: PathBuf,
    /// The stored result to compare with [default: beside CASES, ending in .baseline.json]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Replace the baseline with this run, if it passes
    #[arg(long)]
    pub update_baseline: bool,
    /// Which of the server's models grades the answers [default: the one that gave them]
    #[arg(long, value_name = "NAME")]
    pub judge: Option<String>,
    #[command(flatten)]
    pub client: ClientOptions,
}

#[derive(Args)]
pub struct CaptureOptions {
    /// The whole address to ask, with no key in it
    pub endpoint: Url,
    /// A GraphQL query to post there
    #[arg(long, value_name = "QUERY")]
    pub graphql: Option<String>,
    /// A new file for the reply
    #[arg(long, value_name = "FILE")]
    pub save: PathBuf,
    /// A value that the reply must hold; may be repeated
    #[arg(long, value_name = "VALUE")]
    pub expect: Vec<String>,
}

#[derive(Subcommand)]
pub enum UserCommand {
    /// Create an account. The first is the root admin, and inherits the local user's data
    Add(UserOptions),
    /// Clear an account's password, sign-ins and tokens, and invite it anew
    Reset(UserOptions),
}

#[derive(Args)]
pub struct UserOptions {
    pub name: String,
    /// Read the password from standard input, instead of printing an invitation
    #[arg(long)]
    pub password_stdin: bool,
    #[command(flatten)]
    pub client: ClientOptions,
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token, and nothing else
    Create {
        #[arg(value_name = "NAME")]
        user: String,
        /// What it is for
        #[arg(long)]
        label: Option<String>,
        /// How long it lasts, up to 730 [default: 90]
        #[arg(long, value_name = "N")]
        days: Option<u16>,
        /// The only team that it opens
        #[arg(long, value_name = "ID")]
        team: Option<String>,
        /// It reads and searches, and changes nothing
        #[arg(long)]
        read_only: bool,
        #[command(flatten)]
        client: ClientOptions,
    },
    /// List a user's tokens: id, expiry, team and label
    List {
        #[arg(value_name = "NAME")]
        user: String,
        #[command(flatten)]
        client: ClientOptions,
    },
    /// End a token at once
    Revoke {
        #[arg(value_name = "NAME")]
        user: String,
        id: String,
        #[command(flatten)]
        client: ClientOptions,
    },
}

#[derive(Args)]
pub struct DoctorOptions {
    /// Send one fixed lookup to each science database
    #[arg(long)]
    pub probe: bool,
    #[command(flatten)]
    pub client: ClientOptions,
}

/// Flags spell an enum as the configuration file and the API do.
fn by_wire_name<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.into_deserializer())
}
