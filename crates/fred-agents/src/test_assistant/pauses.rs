//! Scenarios that wait for the user.

use fred_sdk::{HumanInputRequest, Turn};

pub(super) async fn choice(turn: &mut dyn Turn) {
    let choices = [("option_a", "Approve"), ("option_b", "Reject"), ("option_c", "Defer")];
    let request = HumanInputRequest::choice("What shall happen to the request?", &choices);
    let answer = turn.ask(request.with_title("A choice").at_stage("test_choice")).await;
    turn.say(match answer.choice_id.as_deref() {
        Some("option_a") => "You chose option_a: the request is approved.",
        Some("option_b") => "You chose option_b: the request is rejected.",
        Some("option_c") => "You chose option_c: the request is deferred.",
        _ => "You chose none of the options, so nothing happens.",
    });
}

pub(super) async fn text(turn: &mut dyn Turn) {
    let request = HumanInputRequest::free_text("What would you like to tell me?");
    let answer = turn.ask(request.with_title("Free text").at_stage("test_free_text")).await;
    turn.say(&answer.text.map_or("You wrote nothing.".into(), |text| format!("You wrote: {text}")));
}
