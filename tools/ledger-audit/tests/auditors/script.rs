//! A ledger written step by step, with the violations that both auditors must find in it.

use ledger_format::*;
use serde_json::{Value, json};

use crate::{
    both::{self, audit_node},
    drafts::*,
    node::{DAY_MS, Node, START},
};

pub const OBSERVER: Actor = (4, Role::Observer);
pub const REFLECTION: Actor = (4, Role::Reflection);
pub const SECOND_OWNER: Actor = (5, Role::Owner);

pub struct Script {
    pub node: Node,
    pub expected: Vec<Value>,
}

impl Script {
    pub fn in_format(format: u32) -> Self {
        let mut node = Node::with_cast_in_format(format);
        node.write(OWNER, enrol(OBSERVER.0, "watcher", &[Role::Reflection, Role::Observer]));
        node.write(OWNER, enrol(SECOND_OWNER.0, "second", &[Role::Owner]));
        Self { node, expected: Vec::new() }
    }

    pub fn allows(&mut self, actor: Actor, body: impl Into<Extended>) -> EventId {
        self.node.write(actor, body)
    }

    pub fn refuses(&mut self, rule: &str, actor: Actor, body: impl Into<Extended>) {
        self.expects(rule);
        self.node.write(actor, body);
    }

    /// The next event is to break `rule`.
    pub fn expects(&mut self, rule: &str) {
        self.expected.push(json!({ "position": self.node.size(), "rule": rule }));
    }

    pub fn carries(&mut self, offline: &Node) {
        self.node.carry(self.node.draft(AGENT, self.node.view_of(offline)), offline);
    }

    /// `served`, or the reason that both give for withholding `belief` a day after the ledger began.
    pub fn gate(&self, belief: EventId) -> Value {
        let mut node = self.node.clone();
        node.acknowledge_violations();
        let times = [Some(Timestamp(START.0 + DAY_MS))];
        let answers = both::serve(&node.lines().concat(), None, &times);
        answers.unwrap_or_else(|difference| panic!("{difference}"))[0][belief.to_string()].clone()
    }

    pub fn ends_with_void(self, void: u64) {
        let report = audit_node(&self.node);
        assert_eq!(json!([report["violations"], report["void"]]), json!([self.expected, void]));
    }
}
