//! Takes the golden suite through its six stages. The first that finds a fault ends it.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use fred_agents::ASSISTANT;
use fred_research::{
    RunState, WireVersion,
    golden::{ATTEMPTS, Attempt, Baseline, Case, Suite, Trial, judge},
};
use fred_sdk::{EventKind, ExecuteRequest, FieldSpec, InvocationTurn, RuntimeContext};
use serde_json::{Map, json};

use super::runs::{Runs, wire_name, with_runs};
use crate::{
    cli::GoldenOptions,
    client::{Client, Turn},
    commands::output::{notice, print, print_json},
};

#[derive(Clone, Copy)]
enum Stage {
    Preflight = 1,
    Questions,
    Provenance,
    Citations,
    Judge,
    Baseline,
}

struct Golden<'a> {
    runs: &'a Runs<'a>,
    options: &'a GoldenOptions,
    baseline_path: PathBuf,
}

/// What the preflight finds in order.
struct Ready<'a> {
    suite: Suite,
    /// `None` if this run is to store one.
    baseline: Option<Baseline>,
    fred_version: String,
    judge: Judge<'a>,
}

struct Judge<'a> {
    client: &'a Client,
    chat_profile_id: Option<String>,
}

pub async fn golden(options: GoldenOptions) -> Result<ExitCode> {
    let beside_the_cases = || options.cases.with_extension("baseline.json");
    let baseline_path = options.baseline.clone().unwrap_or_else(beside_the_cases);
    with_runs(&options.client, async |runs| {
        Golden { runs, options: &options, baseline_path }.run().await?;
        Ok(ExitCode::SUCCESS)
    })
    .await
}

impl Golden<'_> {
    async fn run(&self) -> Result<()> {
        let Ready { suite, baseline, fred_version, judge } =
            self.gate(Stage::Preflight, self.preflight().await)?;
        let trials = self.gate(Stage::Questions, self.ask_all(&suite).await)?;
        self.gate(Stage::Provenance, check_each(&trials, Attempt::provenance_faults))?;
        self.gate(Stage::Citations, check_each(&trials, Attempt::citation_faults))?;
        self.gate(Stage::Judge, judge.grade(&trials).await)?;

        let latest = Baseline::of(&fred_version, &trials);
        let outcome = match baseline {
            Some(stored) => {
                notice(&format!("Comparing {} to {}.", latest.origin(), stored.origin()));
                faultless(stored.regressions(&trials))
            }
            None => store(&latest, &self.baseline_path),
        };
        self.gate(Stage::Baseline, outcome)
    }

    /// Reports the stage. Each line of an error is a fault.
    fn gate<T>(&self, stage: Stage, outcome: Result<T>) -> Result<T> {
        let error = outcome.as_ref().err().map(|error| format!("{error:#}"));
        let faults = Vec::from_iter(error.iter().flat_map(|error| error.lines()));
        let (number, name) = (stage as u8, stage.name());
        if self.options.client.json {
            print_json(&json!({ "stage": name, "passed": outcome.is_ok(), "faults": faults }))?;
        } else {
            let verdict = if outcome.is_ok() { "passed" } else { "FAILED" };
            let faults: String = faults.iter().map(|fault| format!("   {fault}\n")).collect();
            print(&format!("{number}. {name}: {verdict}\n{faults}"))?;
        }
        outcome.ok().with_context(|| format!("the suite is refused at stage {number}, {name}"))
    }

    async fn preflight(&self) -> Result<Ready<'_>> {
        let suite = read_suite(&self.options.cases)?;
        let baseline = match self.options.update_baseline {
            true => None,
            false => read_baseline(&self.baseline_path)?,
        };
        if let Some(baseline) = &baseline {
            let remedy = |edit| format!("{edit}; if that is meant, pass --update-baseline");
            faultless(baseline.edits(&suite).iter().map(remedy).collect())?;
        }

        let health = self.runs.health().await?;
        ensure!(
            health.status == "ok" && health.wire_version == WireVersion::CURRENT,
            "the service is not healthy, or speaks an older protocol"
        );
        let (client, options) = (self.runs.client, self.options);
        let judge_model = options.judge.as_ref().or(options.client.settings.chat.model.as_ref());
        let chat_profile_id = client.profile_of(judge_model.map(String::as_str)).await?;
        let judge = Judge { client, chat_profile_id };
        judge.ask("Say that you are ready.", None).await?;
        Ok(Ready { suite, baseline, fred_version: health.fred_version, judge })
    }

    async fn ask_all<'s>(&self, suite: &'s Suite) -> Result<Vec<Trial<'s>>> {
        let mut trials = Vec::new();
        for case in &suite.cases {
            let mut attempts = Vec::new();
            for number in 1..=ATTEMPTS {
                notice(&format!("Asking {}, {number} of {ATTEMPTS}.", case.id));
                attempts.push(self.ask(case).await.with_context(|| case.id.clone())?);
            }
            trials.push(Trial { case, attempts });
        }
        Ok(trials)
    }

    /// The bodies are fetched at once, since a run may expire before the last question is asked.
    async fn ask(&self, case: &Case) -> Result<Attempt> {
        let status = self.runs.ask(&case.question, None, |_| {}).await?;
        let run_id = status.run_id;
        let result = match status.state {
            RunState::Completed { result } => result,
            RunState::Failed { error } => {
                bail!("run {run_id} failed ({}): {}", wire_name(error.kind), error.message)
            }
            RunState::Pending | RunState::Running => bail!("run {run_id} has not ended"),
        };
        let mut bodies = Vec::new();
        for call in &result.tool_calls {
            bodies.push(self.runs.body(&run_id, call.sequence).await?);
        }
        let (iterations, tool_call_count) = (status.iterations, status.tool_call_count);
        Ok(Attempt { run_id, iterations, tool_call_count, result, bodies })
    }
}

impl Judge<'_> {
    async fn grade(&self, trials: &[Trial<'_>]) -> Result<()> {
        let mut faults = Vec::new();
        for (case, attempt) in each_attempt(trials) {
            let reply = self.ask(judge::REQUEST, Some(judge::exhibit(case, attempt))).await?;
            faults.extend(judge::fault(&reply).map(|fault| located(case, attempt, &fault)));
        }
        faultless(faults)
    }

    /// The exhibit goes as an earlier message, which a question's length limit does not bind.
    async fn ask(&self, input: &str, exhibit: Option<String>) -> Result<String> {
        let shown = |user_message| {
            vec![InvocationTurn { user_message, agent_response: "I have read it.".into() }]
        };
        let instructions = (FieldSpec::SYSTEM_PROMPT.into(), judge::INSTRUCTIONS.into());
        let chat_profile_id = self.chat_profile_id.clone();
        let request = ExecuteRequest {
            agent_id: Some(ASSISTANT.into()),
            input: input.into(),
            invocation_turns: exhibit.map(shown),
            inline_tuning: Some(Map::from_iter([instructions])),
            runtime_context: Some(RuntimeContext { chat_profile_id, ..Default::default() }),
            ..Default::default()
        };
        let mut turn = Turn::start(self.client, None, request).await?;
        while let Some(event) = turn.next().await? {
            match event {
                EventKind::Final { content, .. } => return Ok(content),
                EventKind::ExecutionError { message, .. } => bail!("the judge failed: {message}"),
                // It did not see the whole exhibit, or another model stood in for it.
                EventKind::Status { status, detail: Some(text) } if status == EventKind::NOTICE => {
                    bail!("the judge cannot be relied on: {text}")
                }
                _ => {}
            }
        }
        bail!("the judge did not answer")
    }
}

impl Stage {
    fn name(self) -> &'static str {
        match self {
            Self::Preflight => "preflight",
            Self::Questions => "questions",
            Self::Provenance => "provenance",
            Self::Citations => "citations and values",
            Self::Judge => "judge",
            Self::Baseline => "baseline",
        }
    }
}

fn each_attempt<'t>(trials: &'t [Trial]) -> impl Iterator<Item = (&'t Case, &'t Attempt)> {
    trials.iter().flat_map(|trial| trial.attempts.iter().map(|attempt| (trial.case, attempt)))
}

fn check_each(trials: &[Trial], rule: fn(&Attempt, &Case) -> Vec<String>) -> Result<()> {
    let faults = each_attempt(trials).flat_map(|(case, attempt)| {
        rule(attempt, case).into_iter().map(|fault| located(case, attempt, &fault))
    });
    faultless(faults.collect())
}

fn located(case: &Case, attempt: &Attempt, fault: &str) -> String {
    format!("{}, run {}: {fault}", case.id, attempt.run_id)
}

fn faultless(faults: Vec<String>) -> Result<()> {
    ensure!(faults.is_empty(), faults.join("\n"));
    Ok(())
}

fn read_suite(path: &Path) -> Result<Suite> {
    let read = || anyhow::Ok(serde_saphyr::from_str(&fs::read_to_string(path)?)?);
    let suite: Suite = read().with_context(|| format!("the cases in {}", path.display()))?;
    faultless(suite.faults()).map(|()| suite)
}

fn read_baseline(path: &Path) -> Result<Option<Baseline>> {
    let read = || match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => anyhow::Ok(Some(serde_json::from_slice(&bytes?)?)),
    };
    read().with_context(|| format!("{} is no baseline; pass --update-baseline", path.display()))
}

fn store(baseline: &Baseline, path: &Path) -> Result<()> {
    fs::write(path, serde_json::to_string_pretty(baseline)? + "\n")
        .with_context(|| format!("cannot write {}; choose another --baseline", path.display()))?;
    notice(&format!("Nothing was compared: this run is now the baseline, in {}.", path.display()));
    Ok(())
}
