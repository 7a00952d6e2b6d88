//! The pool with real processes: this binary as the parser, and shell scripts as broken ones.

use std::time::Duration;
use std::{env, fs, io};

use fred_convert::{
    ConvertError, Converted, Format, Limits, MAX_FILE_BYTES, ParserPool, run_parser_process,
};
use libtest_mimic::{Arguments, Trial};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use tempfile::NamedTempFile;

const PARSER: &str = r#"exec "$0" --parser"#;
const ACCEPT: &str = r"head -c 1 >/dev/null; printf '\006'";

fn main() -> io::Result<()> {
    if env::args().any(|argument| argument == "--parser") {
        return run_parser_process();
    }
    macro_rules! trials {
        ($($test:ident),* $(,)?) => {
            vec![$(Trial::test(stringify!($test), || {
                tokio::runtime::Runtime::new()?.block_on($test());
                Ok(())
            })),*]
        };
    }
    let trials = trials![
        one_process_serves_good_and_bad_files,
        a_process_that_died_idle_is_replaced,
        a_swelling_parser_fails_its_file_alone,
        a_hanging_parser_is_killed_at_the_time_limit,
        dropping_the_future_kills_the_parser,
        a_crash_is_the_fault_of_the_file,
        a_parser_that_cannot_run_is_a_transient_fault,
        the_environment_is_not_passed_on,
        an_oversized_file_starts_no_process,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

/// A pool whose processes note their id and then run a script.
struct Fixture {
    pool: ParserPool,
    ids: NamedTempFile,
}

impl Fixture {
    fn new(script: &str, limits: Limits) -> Self {
        let ids = NamedTempFile::new().expect("a temporary file");
        let script = format!(r#"echo $$ >>"$1"; {script}"#);
        let this = env::current_exe().expect("the path of this binary");
        let args = vec!["-c".into(), script.into(), this.into(), ids.path().into()];
        Fixture { pool: ParserPool::new("/bin/sh".into(), args).with_limits(limits), ids }
    }

    async fn hello(&self) -> Result<String, ConvertError> {
        let Converted { markdown, .. } = self.pool.convert(Format::Html, b"<h1>Hello").await?;
        Ok(markdown)
    }

    fn started(&self) -> Vec<Pid> {
        let ids = fs::read_to_string(&self.ids).expect("the list of ids");
        ids.lines().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
    }

    async fn all_ended(&self) {
        until(|| self.started().into_iter().all(|id| test_kill_process(id).is_err())).await;
    }
}

async fn until(condition: impl Fn() -> bool) {
    let polling = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), polling).await.expect("the condition to hold");
}

async fn one_process_serves_good_and_bad_files() {
    let fixture = Fixture::new(PARSER, Limits::default());
    let larger_than_a_pipe = "line\n".repeat(100_000);
    for (format, bytes) in [
        (Format::Markdown, &b"# Title"[..]),
        (Format::Pdf, b"not a PDF"),
        (Format::Text, larger_than_a_pipe.as_bytes()),
    ] {
        assert_eq!(fixture.pool.convert(format, bytes).await, fred_convert::convert(format, bytes));
    }
    assert_eq!(fixture.started().len(), 1);
}

async fn a_process_that_died_idle_is_replaced() {
    let fixture = Fixture::new(PARSER, Limits::default());
    assert_eq!(fixture.hello().await.as_deref(), Ok("# Hello\n"));
    kill_process(fixture.started()[0], Signal::KILL).expect("an idle process");
    assert_eq!(fixture.hello().await.as_deref(), Ok("# Hello\n"));
    assert_eq!(fixture.started().len(), 2);
}

async fn a_swelling_parser_fails_its_file_alone() {
    let memory_bytes = 40 << 20;
    let fixture = Fixture::new(PARSER, Limits { memory_bytes, ..Limits::default() });
    let outcome = fixture.pool.convert(Format::Html, "<p>a".repeat(2 << 20).as_bytes()).await;
    assert_eq!(outcome, Err(ConvertError::MemoryLimit(memory_bytes)));
    assert_eq!(fixture.hello().await.as_deref(), Ok("# Hello\n"));
}

async fn a_hanging_parser_is_killed_at_the_time_limit() {
    let time = Duration::from_millis(200);
    let fixture =
        Fixture::new(&format!("{ACCEPT}; exec sleep 600"), Limits { time, ..Limits::default() });
    assert_eq!(fixture.hello().await, Err(ConvertError::TimeLimit(time)));
    fixture.all_ended().await;
}

async fn dropping_the_future_kills_the_parser() {
    let fixture = Fixture::new(&format!("{ACCEPT}; exec sleep 600"), Limits::default());
    tokio::select! {
        outcome = fixture.hello() => panic!("a hanging parser answered {outcome:?}"),
        () = until(|| !fixture.started().is_empty()) => fixture.all_ended().await,
    }
}

async fn a_crash_is_the_fault_of_the_file() {
    let fixture = Fixture::new(&format!("{ACCEPT}; kill -KILL $$"), Limits::default());
    assert_eq!(fixture.hello().await, Err(ConvertError::Crashed));
    assert!(!ConvertError::Crashed.is_transient());
}

async fn a_parser_that_cannot_run_is_a_transient_fault() {
    let missing = ParserPool::new("/no/such/program".into(), Vec::new());
    assert!(missing.convert(Format::Text, b"a").await.is_err_and(|error| error.is_transient()));
    for script in ["exit 2", "echo usage", &format!("{ACCEPT}; kill -TERM $$")] {
        let outcome = Fixture::new(script, Limits::default()).hello().await;
        assert!(outcome.is_err_and(|error| error.is_transient()), "{script}");
    }
}

async fn the_environment_is_not_passed_on() {
    assert!(env::var_os("CARGO_PKG_NAME").is_some(), "run this test through cargo");
    let fixture =
        Fixture::new(&format!(r#"[ -z "$CARGO_PKG_NAME" ] && {PARSER}"#), Limits::default());
    assert_eq!(fixture.hello().await.as_deref(), Ok("# Hello\n"));
}

async fn an_oversized_file_starts_no_process() {
    let fixture = Fixture::new(PARSER, Limits::default());
    let oversized = vec![0; MAX_FILE_BYTES as usize + 1];
    assert_eq!(fixture.pool.convert(Format::Text, &oversized).await, Err(ConvertError::TooLarge));
    assert_eq!(fixture.started(), []);
}
