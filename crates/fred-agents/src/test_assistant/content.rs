//! Scenarios that give a client something to render.

use std::time::Duration;

use fred_sdk::{Thought, ThoughtKind, Turn, UiPart, VectorSearchHit};
use serde_json::json;
use tokio::time::sleep;

const MARKDOWN: &str = include_str!("sample.md");

pub(super) fn trace(turn: &mut dyn Turn) {
    let source = |number: u32| VectorSearchHit {
        content: format!("This is made-up passage {number}."),
        uid: format!("sample-{number}"),
        title: format!("Sample {number}"),
        score: 1.0 / number as f32,
        rank: Some(number),
        ..VectorSearchHit::default()
    };
    turn.cite((1..=3).map(source).collect());
    let answer = "This answer comes word by word [1], and cites three made-up sources [2][3].";
    answer.split_inclusive(' ').for_each(|word| turn.say(word));
}

pub(super) async fn think(turn: &mut dyn Turn) {
    for (phase, title, text) in [
        (ThoughtKind::Planning, "Plan", "I will go through each phase."),
        (ThoughtKind::ToolUse, "Tools", "None is needed."),
        (ThoughtKind::Observation, "Observation", "Two phases are behind me."),
        (ThoughtKind::Reflection, "Reflection", "The plan holds."),
        (ThoughtKind::Synthesis, "Synthesis", "That makes five."),
    ] {
        let (title, conclusion) = (Some(title.into()), Some("Done.".into()));
        turn.think(Thought { title, conclusion, ..Thought::new(phase, text) }).await;
    }
    turn.say("I had one thought in each of the five phases.");
}

pub(super) async fn markdown(turn: &mut dyn Turn) {
    let (start, rest) = MARKDOWN.split_at(MARKDOWN.find("--> Answer").unwrap_or_default());
    turn.say(start);
    sleep(Duration::from_millis(400)).await;
    turn.say(rest);
}

pub(super) async fn long(turn: &mut dyn Turn) {
    let sentences =
        Vec::from_iter((1..=30).map(|number| format!("This is sentence {number} of 30.")));
    for word in sentences.join(" ").split_inclusive(' ') {
        turn.say(word);
        sleep(Duration::from_millis(80)).await;
    }
}

pub(super) fn geo(turn: &mut dyn Turn) {
    let feature = |name, kind, coordinates| json!({ "type": "Feature", "properties": { "name": name }, "geometry": { "type": kind, "coordinates": coordinates } });
    let features = [
        feature("Paris", "Point", json!([2.35, 48.86])),
        feature("Lyon", "Point", json!([4.84, 45.76])),
        feature(
            "Between them",
            "Polygon",
            json!([[[2.35, 48.86], [2.35, 45.76], [4.84, 45.76], [2.35, 48.86]]]),
        ),
    ];
    let geojson = json!({ "type": "FeatureCollection", "features": features });
    turn.show(UiPart::Geo { geojson, popup_property: Some("name".into()), fit_bounds: true });
    turn.say("Here are two points and a polygon.");
}
