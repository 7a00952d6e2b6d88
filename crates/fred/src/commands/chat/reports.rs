//! The tables that commands print.

use std::collections::HashMap;

use anyhow::Result;
use reqwest::Method;
use serde_json::{Map, Value};

use super::styled::{BOLD, Styled, columns};
use crate::{
    client::{Client, Session},
    commands::notice,
};

/// The heading of each column, and the key of its value.
type Columns = [(&'static str, &'static str)];

const THREAD: &Columns = &[
    ("Session", "session_id"),
    ("Checkpoints", "checkpoint_count"),
    ("Bytes", "checkpoint_bytes_total"),
    ("Latest", "latest_created_at"),
];
const CHECKPOINT: &Columns = &[
    ("Checkpoint", "checkpoint_id"),
    ("Step", "step"),
    ("Source", "source"),
    ("Nodes", "node_names"),
    ("Bytes", "checkpoint_bytes"),
    ("Created", "created_at"),
];

pub async fn checkpoints(client: &Client, session: &Session, limit: Option<u32>) -> Result<()> {
    let route = format!("/agents/checkpoints?limit={}", limit.unwrap_or(20));
    records(THREAD, &client.get(&session.path(&route)).await?)
}

pub async fn checkpoints_of(client: &Client, session: &Session) -> Result<()> {
    let thread: Value = client.get(&session.path("/agents/checkpoints/{id}")).await?;
    records(CHECKPOINT, &thread["checkpoints"])
}

pub async fn stats(client: &Client, session: &Session) -> Result<()> {
    let stats: Map<_, _> = client.get(&session.path("/agents/checkpoints/_stats")).await?;
    pairs(stats.iter().map(|(name, value)| (name.replace('_', " "), cell(value))))
}

pub async fn kpi(client: &Client, pattern: &str) -> Result<()> {
    let metrics = client.send(Method::GET, "/metrics", |to| to).await?.text().await?;
    let pattern = pattern.to_lowercase();
    pairs(
        summarize(&metrics).into_iter().filter(|(name, _)| name.to_lowercase().contains(&pattern)),
    )
}

/// Marks the item that is in use.
pub fn list(items: &[String], active: &str) -> Result<()> {
    let mark = |item| if item == active { '*' } else { ' ' };
    print(items.iter().map(|item| vec![Styled::plain(format!("{} {item}", mark(item)))]).collect())
}

pub fn pairs(pairs: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Result<()> {
    let rows = pairs.into_iter().map(|(name, value)| [name.to_string(), value.to_string()]);
    print(rows.map(|row| row.map(Styled::plain).into()).collect())
}

fn records(columns: &Columns, records: &Value) -> Result<()> {
    let row =
        |record: &Value| columns.iter().map(|(_, key)| Styled::plain(cell(&record[key]))).collect();
    let mut rows: Vec<_> = records.as_array().into_iter().flatten().map(row).collect();
    if !rows.is_empty() {
        rows.insert(0, columns.iter().map(|(heading, _)| Styled::new(&BOLD, heading)).collect());
    }
    print(rows)
}

fn print(rows: Vec<Vec<Styled>>) -> Result<()> {
    if rows.is_empty() {
        notice("There are none.");
    }
    Ok(columns(rows).print()?)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(cell)).join(", "),
        other => other.to_string(),
    }
}

/// The series of a Prometheus text, with each histogram as its count and mean.
fn summarize(metrics: &str) -> Vec<(String, String)> {
    let samples = metrics.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let (series, value) = line.rsplit_once(' ')?;
        let name_and_labels = series.split_at(series.find('{').unwrap_or(series.len()));
        Some((name_and_labels, value.parse::<f64>().ok()?))
    });
    let values: HashMap<_, _> = samples.clone().collect();
    let summaries = samples.filter_map(|((name, labels), value)| match name.rsplit_once('_') {
        Some((_, "bucket" | "count")) => None,
        Some((histogram, "sum")) => {
            let count = *values.get(&(&*format!("{histogram}_count"), labels))?;
            let summary = format!("{count}, mean {:.3}", value / count.max(1.0));
            Some((format!("{histogram}{labels}"), summary))
        }
        _ => Some((format!("{name}{labels}"), value.to_string())),
    });
    summaries.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_becomes_its_count_and_mean() {
        let metrics = "# TYPE turns counter\nturns_total{agent=\"a b\"} 3\n\
            turn_seconds_sum 1.0\nturn_seconds_count 4\nturn_seconds_bucket{le=\"1\"} 4\n# EOF\n";
        let expected = [("turns_total{agent=\"a b\"}", "3"), ("turn_seconds", "4, mean 0.250")];
        assert_eq!(summarize(metrics), expected.map(|(name, value)| (name.into(), value.into())));
    }
}
