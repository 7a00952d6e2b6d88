//! A line for each file, under a progress bar.

use std::process::ExitCode;

use fred_knowledge::{EmbedderStatus, UploadEvent, UploadOutcome};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::commands::output::{notice, print, print_json};

const LABELS: [(UploadOutcome, &str); 4] = [
    (UploadOutcome::Added, "added"),
    (UploadOutcome::Replaced, "replaced"),
    (UploadOutcome::Unchanged, "unchanged"),
    (UploadOutcome::Failed, "failed"),
];

pub struct Report {
    bar: ProgressBar,
    as_json: bool,
    /// In the order of `LABELS`.
    counts: [usize; LABELS.len()],
}

impl Report {
    pub fn new(files: usize, as_json: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {elapsed} {msg}")
            .expect("a valid template");
        let bar =
            ProgressBar::new(files as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(std::time::Duration::from_millis(500));
        Self { bar, as_json, counts: Default::default() }
    }

    /// Events without an outcome are not a file's last, and are passed over.
    pub fn record(&mut self, event: UploadEvent) {
        let Some(index) = LABELS.iter().position(|(outcome, _)| event.outcome == Some(*outcome))
        else {
            return;
        };
        self.counts[index] += 1;
        self.bar.inc(1);
        // The files are added whether or not anybody still reads this.
        let _ = self.bar.suspend(|| {
            if self.as_json {
                return print_json(&event);
            }
            let error = event.error.iter().map(|error| format!(": {error}"));
            let warnings =
                event.warnings.iter().map(|warning| format!("\n{:10}warning: {warning}", ""));
            let remarks: String = error.chain(warnings).collect();
            print(&format!(
                "{:10}{}{remarks}\n",
                LABELS[index].1,
                event.filename.as_deref().unwrap_or_default()
            ))
        });
    }

    pub fn show(&self, embedder: &EmbedderStatus) {
        let download = embedder.received_bytes.map(|received| {
            format!(
                "(downloading the embedding model, {}%)",
                100 * received / embedder.total_bytes.max(1)
            )
        });
        self.bar.set_message(download.unwrap_or_default());
    }

    /// The command fails if any file did.
    pub fn finish(&self, embedder: EmbedderStatus) -> ExitCode {
        self.bar.finish_and_clear();
        let counted = LABELS.iter().zip(self.counts).filter(|(_, count)| *count > 0);
        notice(
            &counted
                .map(|((_, label), count)| format!("{count} {label}"))
                .collect::<Vec<_>>()
                .join(", "),
        );
        if let Some(reason) = embedder.reason {
            notice(&format!("Search uses keywords alone for now: {reason}."));
        }
        let [.., failed] = self.counts;
        if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
