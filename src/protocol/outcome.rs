//! What comes of an event once all its hooks have finished.

use serde::Serialize;
use serde_json::Value;

use super::event::OnBlock;
use super::payload::Payload;
use super::reading::{Decision, Override, Reading};
use super::{output, tool};

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub decision: Decision,
    pub to_model: Vec<String>,
    pub to_user: Vec<String>,
    pub updated_input: Option<Value>,
}

impl Outcome {
    /// `readings` are in the order in which the hooks finished, which settles ties.
    pub fn of(payload: &Payload, readings: &[&Reading]) -> Outcome {
        let on_block = payload.event.on_block;
        let mut outcome = Outcome::default();
        let mut objections: Vec<&Reading> =
            readings.iter().copied().filter(|it| it.objected && it.overridden != Some(Override::Background)).collect();
        let mut turn_ends = false;
        if on_block == OnBlock::AnswersPrompt {
            let first = readings.iter().copied().find(|reading| reading.decision != Decision::None);
            objections = first.filter(|first| first.decision == Decision::Block).into_iter().collect();
            if let Some(first) = first {
                (outcome.decision, outcome.updated_input) = (first.decision, first.updated_input.clone());
                turn_ends = first.interrupts;
            }
        } else {
            outcome.decision = readings.iter().map(|reading| reading.decision).max().unwrap_or_default();
            outcome.updated_input = readings.iter().rev().find_map(|reading| reading.updated_input.clone());
            if payload.event.is_guard {
                objections = objections.pop().into_iter().collect();
            }
        }
        turn_ends |= outcome.decision == Decision::Stop
            || (outcome.decision == Decision::Block && on_block == OnBlock::EndsTurn);

        let mut reasons: Vec<String> = objections.iter().map(|reading| reason_or_default(reading)).collect();
        if !objections.is_empty() || outcome.decision == Decision::Defer {
            outcome.updated_input = None;
        } else if let Some(missing) =
            outcome.updated_input.as_ref().and_then(|input| missing_input_field(payload, input))
        {
            reasons.push(format!("The rewritten input lacks the required parameter `{missing}`"));
            (outcome.decision, outcome.updated_input) = (outcome.decision.max(Decision::Block), None);
        }
        let model_reads_reasons = !turn_ends && !matches!(on_block, OnBlock::Nothing | OnBlock::Prevents);
        if model_reads_reasons { &mut outcome.to_model } else { &mut outcome.to_user }.extend(reasons);

        if outcome.decision == Decision::Ask {
            let question = readings.iter().rev().find(|reading| reading.decision == Decision::Ask);
            outcome.to_user.extend(question.map(|reading| reading.reason.clone()).filter(|reason| !reason.is_empty()));
        }
        for reading in readings {
            outcome.to_user.extend(reading.to_user.iter().cloned());
            if !turn_ends && outcome.decision != Decision::Defer {
                outcome.to_model.extend(reading.context.iter().map(|context| output::as_delivered(context)));
            }
        }
        outcome
    }
}

/// A field that the tool needs and that a rewritten input lacks, for which the client refuses the call.
pub fn missing_input_field(payload: &Payload, input: &Value) -> Option<&'static str> {
    let mut required = tool::named(payload.tool_name())?.required.iter().copied();
    required.find(|field| !input[field].is_string() && !input[field].is_array())
}

fn reason_or_default(reading: &Reading) -> String {
    if reading.reason.is_empty() { "Blocked by a hook that gave no reason".to_owned() } else { reading.reason.clone() }
}
