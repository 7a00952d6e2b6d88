//! Asks one question, and prints the answer with its provenance.

use std::process::ExitCode;

use anyhow::{Result, bail};
use console::{Alignment, measure_text_width, pad_str, truncate_str};
use fred_research::{RunResult, RunState, ToolCallRecord, WorkspaceFile};

use super::runs::{Runs, wire_name, with_runs};
use crate::{
    cli::ResearchOptions,
    commands::{
        answer::warn_if_cut_short,
        output::{notice, print, print_json},
    },
};

const HEADINGS: [&str; 7] = ["#", "Tool", "Arguments", "Outcome", "ms", "Bytes", "SHA-256"];
const CELL_WIDTH: usize = 48;
const HASH_WIDTH: usize = 12;

pub async fn ask(options: ResearchOptions) -> Result<ExitCode> {
    let as_json = options.client.json;
    with_runs(&options.client, async |runs| {
        let show = |call: &ToolCallRecord| {
            let [sequence, tool, arguments, outcome, ms, ..] = cells(call);
            notice(&format!("{sequence}. {tool} {arguments}: {outcome} in {ms} ms"));
        };
        let status = runs.ask(&options.question.join(" "), options.max_iterations, show).await?;
        if as_json {
            print_json(&status)?;
        }
        match status.state {
            RunState::Completed { result } if !as_json => {
                print_result(&result)?;
                mention_files(runs, &status.run_id).await?;
            }
            RunState::Failed { error } => {
                if !as_json {
                    print(&table(&error.tool_calls))?;
                }
                bail!("the run failed ({}): {}", wire_name(error.kind), error.message)
            }
            _ => {}
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

/// The grounding goes with the answer, so that a copy of one is never without the other.
fn print_result(result: &RunResult) -> Result<()> {
    let unverified = match result.unverified_identifiers.join(", ") {
        list if list.is_empty() => list,
        list => format!("; unverified: {list}"),
    };
    print(&format!(
        "{}\n{}\nGrounding: {}{unverified}\n",
        result.final_response.trim(),
        table(&result.tool_calls),
        wire_name(result.grounding),
    ))?;
    result.notices.iter().for_each(|text| notice(text));
    warn_if_cut_short(Some(result.finish_reason));
    Ok(())
}

async fn mention_files(runs: &Runs<'_>, run_id: &str) -> Result<()> {
    let files: Vec<WorkspaceFile> = runs.get(&format!("{run_id}/files")).await?;
    for WorkspaceFile { path, bytes } in files {
        notice(&format!("Wrote /v1/runs/{run_id}/files/{path} ({bytes} bytes)."));
    }
    Ok(())
}

fn table(calls: &[ToolCallRecord]) -> String {
    if calls.is_empty() {
        return String::new();
    }
    let rows =
        Vec::from_iter([HEADINGS.map(String::from)].into_iter().chain(calls.iter().map(cells)));
    let widths = rows.iter().fold([0; HEADINGS.len()], |widths, row| {
        std::array::from_fn(|column| widths[column].max(measure_text_width(&row[column])))
    });
    let lines = rows.iter().map(|row| {
        let padded =
            row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        format!("{}\n", Vec::from_iter(padded).join("  ").trim_end())
    });
    format!("\n{}", lines.collect::<String>())
}

fn cells(call: &ToolCallRecord) -> [String; HEADINGS.len()] {
    // The model wrote the tool's name too, and may have invented it.
    let shortened = |text: &str| truncate_str(text, CELL_WIDTH, "…").into_owned();
    let class = call.error_class.map(|class| format!(" {}", wire_name(class)));
    [
        call.sequence.to_string(),
        shortened(&call.tool_name.escape_debug().to_string()),
        shortened(&call.arguments.to_string()),
        wire_name(call.outcome) + &class.unwrap_or_default(),
        call.duration_ms.to_string(),
        call.result_bytes.to_string(),
        call.result_sha256.chars().take(HASH_WIDTH).collect(),
    ]
}
