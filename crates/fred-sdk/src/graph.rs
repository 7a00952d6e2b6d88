//! Agents that follow edges of their own. Nodes are an enum, so a missing node or edge does not compile.

use std::fmt::Debug;

use async_trait::async_trait;
use heck::ToSnakeCase;

use crate::{Agent, AgentKind, Template, Turn, TurnError};

/// Every graph is an [`Agent`].
#[async_trait]
pub trait Graph: Send + Sync + 'static {
    /// Each turn starts from the default.
    type State: Default + Send;
    /// On the wire, a node's id is its name in snake case.
    type Node: Copy + Debug + Send;

    const START: Self::Node;
    /// Ends a cycle that has no exit.
    const MAX_STEPS: usize = 200;

    fn describe(&self) -> Template;

    async fn run(
        &self,
        node: Self::Node,
        state: &mut Self::State,
        turn: &mut dyn Turn,
    ) -> Result<(), TurnError>;

    /// The edge out of `node`; `None` ends the turn.
    fn next(&self, node: Self::Node, state: &Self::State) -> Option<Self::Node>;

    /// Where to go when `node` fails; `None` fails the turn.
    fn on_error(
        &self,
        _node: Self::Node,
        _error: &TurnError,
        _state: &mut Self::State,
    ) -> Option<Self::Node> {
        None
    }
}

#[async_trait]
impl<G: Graph> Agent for G {
    fn template(&self) -> Template {
        Template { kind: AgentKind::Graph, ..self.describe() }
    }

    async fn answer(&self, turn: &mut dyn Turn) -> Result<(), TurnError> {
        let id = |node: G::Node| format!("{node:?}").to_snake_case();
        let (mut node, mut state) = (G::START, G::State::default());
        for _ in 0..G::MAX_STEPS {
            node = match self.run(node, &mut state, turn).await {
                Ok(()) => match self.next(node, &state) {
                    Some(next) => next,
                    None => return Ok(()),
                },
                Err(error) => {
                    let Some(next) = self.on_error(node, &error, &mut state) else {
                        return Err(error);
                    };
                    turn.reroute(&id(node), &id(next), &error).await;
                    next
                }
            };
        }
        Err(TurnError(format!("the agent was stopped after {} steps without an end", G::MAX_STEPS)))
    }
}
