//! What follows the text of an answer.

use fred_sdk::{FinishReason, VectorSearchHit, cited_numbers};

use super::notice;

pub fn source_list(answer: &str, sources: &[VectorSearchHit]) -> String {
    let cited = cited_numbers(answer, sources.len());
    let numbered: Vec<_> = (1..).zip(sources).collect();
    let (used, unused): (Vec<_>, Vec<_>) =
        numbered.into_iter().partition(|(number, _)| cited.contains(number));
    let (heading, shown) = match (used.is_empty(), unused.is_empty()) {
        (true, true) => return String::new(),
        (true, false) => ("Passages read, none cited:", unused),
        (false, _) => ("Sources:", used),
    };
    let lines: String = shown
        .iter()
        .map(|(number, source)| format!("  [{number}] {}\n", source.location()))
        .collect();
    format!("\n{heading}\n{lines}")
}

pub fn warn_if_cut_short(reason: Option<FinishReason>) {
    match reason {
        Some(FinishReason::Length) => {
            notice("The model reached its length limit, so the answer is cut short.")
        }
        Some(FinishReason::ContentFilter) => {
            notice("The model's content filter cut the answer short.")
        }
        _ => {}
    }
}
