//! Times what Fred adds to a step of a research run: from the end of a model's reply with lookups to
//! the arrival of its next request. The model and the databases are stand-ins in this process.
//!
//! `cargo run --release --example run_overhead -- target/release/fred [FOLDER]`
//!
//! The data folder is made in `FOLDER`, else in the temporary one. Its disk decides much of the result.

use std::{
    env,
    fs::{self, File},
    io::Write,
    path::Path,
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use axum::{
    Json, Router,
    body::Bytes,
    extract::State,
    routing::{any, post},
    serve::ListenerExt,
};
use serde_json::{Value, json};
use tokio::{net::TcpListener, process::Command, sync::Mutex, time::sleep};

const STEPS: usize = 50;
/// Longer than any database's least time between requests, so that no step waits for one.
const THINKING_TIME: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Model {
    tools: &'static [&'static str],
    replied_at: Option<Instant>,
    gaps: Vec<Duration>,
}

#[tokio::main]
async fn main() -> Result<()> {
    let fred = env::args().nth(1).context("give the path of the fred binary")?;
    let folder = tempfile::tempdir_in(env::args().nth(2).map_or_else(env::temp_dir, Into::into))?;
    let model = Arc::<Mutex<Model>>::default();
    let config = folder.path().join("fred.yaml");
    fs::write(&config, settings(&serve_stand_ins(model.clone()).await?).to_string())?;

    report("one write and sync", sync_times(&folder.path().join("sync"))?);
    for (label, tools) in [
        ("a step with 1 lookup", &["uniprot_lookup"][..]),
        ("a step with 2 lookups", &["uniprot_lookup", "pubchem_lookup"]),
    ] {
        *model.lock().await = Model { tools, ..Model::default() };
        let mut command = Command::new(&fred);
        command.args(["research", "Go on.", "--json", "--max-iterations", "200", "--config"]);
        let output = command.arg(&config).env_clear().stderr(Stdio::null()).output().await?;
        let run: Value = serde_json::from_slice(&output.stdout).context("fred gave no run")?;
        let calls = run["result"]["tool_calls"].as_array().into_iter().flatten();
        let found = calls.filter(|call| call["outcome"] == "OK").count();
        ensure!(found == STEPS * tools.len(), "the run went wrong: {run}");
        report(label, model.lock().await.gaps.clone());
    }
    Ok(())
}

fn settings(url: &str) -> Value {
    let databases = ["uniprot", "pubchem", "pubmed", "opentargets", "reactome"];
    let endpoints = Value::from_iter(databases.map(|name| (name, format!("{url}/{name}"))));
    json!({
        "data_dir": "data", "models_dir": "models", "offline": true,
        "model": { "url": url, "name": "stand-in", "context_tokens": 131_072 },
        "research": { "endpoints": endpoints },
    })
}

async fn serve_stand_ins(model: Arc<Mutex<Model>>) -> Result<String> {
    let protein = json!({ "results": [{
        "entryType": "UniProtKB reviewed (Swiss-Prot)", "primaryAccession": "Q00001",
        "comments": [{ "commentType": "FUNCTION", "texts": [{ "value": "Made up. ".repeat(150) }] }],
    }] });
    let compound = json!({ "PropertyTable": { "Properties": [{ "CID": 1, "Title": "Made up" }] } });
    let routes = Router::new()
        .route("/chat/completions", post(reply))
        .route("/uniprot/{*rest}", any(Json(protein)))
        .route("/pubchem/{*rest}", any(Json(compound)))
        .with_state(model);
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(url)
}

async fn reply(State(model): State<Arc<Mutex<Model>>>, _whole_request: Bytes) -> String {
    let mut model = model.lock().await;
    let gap = model.replied_at.map(|time| time.elapsed());
    model.gaps.extend(gap);
    let calls = model.tools.iter().enumerate().map(|(index, name)| {
        let function = json!({ "name": name, "arguments": r#"{"query":"widget"}"# });
        json!({ "index": index, "id": name, "function": function })
    });
    let delta = match model.gaps.len() {
        STEPS => json!({ "content": "It is Q00001." }),
        _ => json!({ "tool_calls": Vec::from_iter(calls) }),
    };
    let chunk = json!({ "choices": [{ "delta": delta, "finish_reason": "stop" }] });
    sleep(THINKING_TIME).await;
    model.replied_at = Some(Instant::now());
    format!("data: {chunk}\n\ndata: [DONE]\n\n")
}

fn sync_times(path: &Path) -> Result<Vec<Duration>> {
    let mut file = File::create(path)?;
    let time_one = |_| {
        let began = Instant::now();
        file.write_all(&[0; 4096])?;
        file.sync_all()?;
        Ok(began.elapsed())
    };
    (0..STEPS).map(time_one).collect()
}

fn report(label: &str, mut times: Vec<Duration>) {
    times.sort();
    let [p50, p95] = [50, 95].map(|rank| times[times.len() * rank / 100]);
    println!("{label:<24}p50 {p50:>8.2?}  p95 {p95:>8.2?}");
}
