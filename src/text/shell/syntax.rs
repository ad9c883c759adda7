//! Turns tree-sitter's Bash syntax tree into simple commands.

use std::ops::Range;

use tree_sitter::{Node, Parser};

use super::{Assignment, Command, Part, Redirection, Script, Word};

/// Bounds the recursion. The parser itself keeps its stack on the heap.
const TREE_DEPTH_LIMIT: usize = 100;

const EXPANSIONS: &[&str] = &[
    "expansion",
    "simple_expansion",
    "command_substitution",
    "process_substitution",
    "arithmetic_expansion",
];

/// The commands of `text` itself, without those that it hands to other shells.
pub(super) fn parse(text: &str) -> Script {
    let mut parser = Parser::new();
    let tree = (parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok())
        .and_then(|()| parser.parse(text, None));
    let mut reader = Reader { text, script: Script::default(), depth: 0, piped: 0..0 };
    match &tree {
        Some(tree) => reader.visit(tree.root_node()),
        None => reader.script.is_over_limit = true,
    }
    let mut script = reader.script;
    script.has_syntax_errors |= tree.is_some_and(|tree| tree.root_node().has_error());
    if script.has_syntax_errors {
        script.commands.extend(split_loosely(text));
    }
    script
}

/// A shell runs the lines before a syntax error, and the text may be for PowerShell.
fn split_loosely(text: &str) -> impl Iterator<Item = Command> {
    text.split(['\n', ';', '&', '|', '(', ')', '`']).filter_map(|piece| {
        let unquoted = piece.replace(['"', '\''], "");
        let words: Vec<_> = unquoted.split_whitespace().map(Word::from).collect();
        (!words.is_empty()).then(|| Command { words, ..Command::default() })
    })
}

struct Reader<'a> {
    text: &'a str,
    script: Script,
    depth: usize,
    /// The commands of the pipeline's earlier stages.
    piped: Range<usize>,
}

impl<'a> Reader<'a> {
    fn visit(&mut self, node: Node) {
        if self.depth >= TREE_DEPTH_LIMIT {
            self.script.is_over_limit = true;
            return;
        }
        self.depth += 1;
        match node.kind() {
            "command" | "declaration_command" | "unset_command" | "variable_assignments" => {
                self.command(children(node));
            }
            "variable_assignment" | "file_redirect" => self.command(vec![node]),
            "redirected_statement" => self.redirected(node),
            "pipeline" => self.pipeline(self.script.commands.len(), children(node)),
            "list" => flattened(node).into_iter().for_each(|item| self.visit(item)),
            "for_statement" => self.for_loop(node),
            "test_command" => self.test(node),
            "comment" | "raw_string" | "ansi_c_string" => {}
            _ if node.child_count() == 0 && node.is_named() => self.check_plain(self.source(node)),
            _ => children(node).into_iter().for_each(|child| self.visit(child)),
        }
        self.depth -= 1;
    }

    fn pipeline(&mut self, start: usize, stages: Vec<Node>) {
        let outer = self.piped.clone();
        for stage in stages.into_iter().filter(Node::is_named) {
            if self.script.commands.len() > start {
                self.piped = start..self.script.commands.len();
            }
            self.visit(stage);
        }
        self.piped = outer;
    }

    fn command(&mut self, nodes: Vec<Node>) {
        let mut command = Command { piped_from: self.piped.clone(), ..Command::default() };
        let later = self.fill(&mut command, nodes);
        self.finish(command, later);
    }

    /// The grammar gives a redirection to the whole list or pipeline that it ends.
    fn redirected(&mut self, node: Node) {
        let (start, body) = (self.script.commands.len(), node.child_by_field_name("body"));
        body.into_iter().for_each(|body| self.visit(body));
        let last = (self.script.commands.len() > start).then(|| self.script.commands.pop());
        let mut command = last.flatten().unwrap_or_default();
        let redirections = children(node).into_iter().filter(|child| Some(*child) != body);
        let later = self.fill(&mut command, redirections.collect());
        self.finish(command, later);
    }

    /// `later` is the rest of the line that opened a here-document.
    fn finish(&mut self, command: Command, later: Vec<Node>) {
        let position = self.script.commands.len();
        self.script.commands.push(command);
        for node in later {
            match node.kind() {
                "pipeline" => self.pipeline(position, children(node)),
                _ => self.visit(node),
            }
        }
    }

    /// Adds `nodes` to the command, and gives back those that are statements of their own.
    fn fill<'t>(&mut self, command: &mut Command, nodes: Vec<Node<'t>>) -> Vec<Node<'t>> {
        let (mut later, mut word_end) = (Vec::new(), None);
        for node in nodes {
            match node.kind() {
                "variable_assignment" => command.assignments.extend(self.assignments(node)),
                "file_redirect" => self.file_redirect(command, node),
                "herestring_redirect" => {
                    command.input.extend(children(node).pop().map(|text| self.word(text)));
                }
                "heredoc_redirect" => later.extend(self.here_document(command, node)),
                "subshell" => later.push(node),
                "comment" => {}
                _ => {
                    let gap = word_end.and_then(|end| self.text.get(end..node.start_byte()));
                    let gap = gap.map(|gap| gap.replace("\\\n", ""));
                    // The grammar now and then reads two lines as one command.
                    self.script.has_syntax_errors |= gap.iter().any(|gap| gap.contains('\n'));
                    let continued = (gap.as_deref() == Some("")).then(|| command.words.pop());
                    let mut word = continued.flatten().unwrap_or_default();
                    self.append(&mut word, node);
                    command.words.push(word);
                    word_end = Some(node.end_byte());
                }
            }
        }
        later
    }

    /// One for each element, if the value is an array.
    fn assignments(&mut self, node: Node) -> Vec<Assignment> {
        let name = node.child_by_field_name("name");
        name.into_iter().for_each(|name| self.visit(name));
        let name = name.map_or("", |name| self.source(name));
        let values = match node.child_by_field_name("value") {
            Some(array) if array.kind() == "array" => {
                children(array).into_iter().filter(Node::is_named).map(|it| self.word(it)).collect()
            }
            value => vec![value.map(|value| self.word(value)).unwrap_or_default()],
        };
        values.into_iter().map(|value| Assignment { name: name.to_owned(), value }).collect()
    }

    /// In the tree, the arguments that follow a redirection are more of its destinations.
    fn file_redirect(&mut self, command: &mut Command, node: Node) {
        let operator = children(node).into_iter().find(|child| !child.is_named());
        let operator = operator.map_or("", |operator| operator.kind());
        let mut words = field(node, "destination");
        if !operator.ends_with('-') && !words.is_empty() {
            let file = self.word(words.remove(0));
            let is_descriptor = operator.ends_with('&') && file.to_string().parse::<u8>().is_ok();
            let writes = operator.contains('>');
            command.redirections.extend((!is_descriptor).then_some(Redirection { file, writes }));
        }
        self.fill(command, words);
    }

    fn here_document<'t>(&mut self, command: &mut Command, node: Node<'t>) -> Vec<Node<'t>> {
        let (mut later, mut is_quoted) = (field(node, "right"), false);
        for child in children(node) {
            match child.kind() {
                "heredoc_start" => is_quoted = self.source(child).contains(['\'', '"', '\\']),
                "heredoc_body" if is_quoted => command.input.push(self.source(child).into()),
                "heredoc_body" => {
                    let mut body = Word::default();
                    self.append_quoted(&mut body, child, child.byte_range());
                    command.input.push(body);
                }
                "pipeline" if !later.contains(&child) => later.push(child),
                _ => {}
            }
        }
        self.fill(command, [field(node, "redirect"), field(node, "argument")].concat());
        later
    }

    fn for_loop(&mut self, node: Node) {
        let name = node.child_by_field_name("variable").map_or("", |name| self.source(name));
        let values = field(node, "value").into_iter();
        let assignments =
            values.map(|it| Assignment { name: name.to_owned(), value: self.word(it) }).collect();
        self.script.commands.push(Command { assignments, ..Command::default() });
        field(node, "body").into_iter().for_each(|body| self.visit(body));
    }

    /// `[ -f FILE ]` is a command whose program is `[`.
    fn test(&mut self, node: Node) {
        let (mut command, mut pending) = (Command::default(), vec![node]);
        while let Some(next) = pending.pop() {
            if next == node || next.kind().ends_with("_expression") {
                pending.extend(children(next).into_iter().rev());
            } else if next.kind() == "redirected_statement" {
                self.visit(next);
            } else {
                command.words.push(self.word(next));
            }
        }
        self.script.commands.push(command);
    }

    fn word(&mut self, node: Node) -> Word {
        let mut word = Word::default();
        self.append(&mut word, node);
        word
    }

    fn append(&mut self, word: &mut Word, node: Node) {
        let source = self.source(node);
        let inside = |opening: usize| source.get(opening..source.len().saturating_sub(1));
        match node.kind() {
            "command_name" | "concatenation" => {
                children(node).into_iter().for_each(|child| self.append(word, child));
            }
            "translated_string" => {
                children(node).pop().into_iter().for_each(|it| self.append(word, it))
            }
            "raw_string" => word.push_literal(inside(1).unwrap_or_default()),
            "ansi_c_string" => word.push_c_string(inside(2).unwrap_or_default()),
            "string" => {
                self.append_quoted(word, node, node.start_byte() + 1..node.end_byte().max(1) - 1);
            }
            kind if EXPANSIONS.contains(&kind) => {
                // Two backquoted commands in a row, or one in another, are misread as one.
                self.script.has_syntax_errors |=
                    source.starts_with('`') && source.matches('`').count() > 2;
                // In a string, the grammar counts the blanks before an expansion as part of it.
                let expansion = source.trim_start();
                word.push_literal(&source[..source.len() - expansion.len()]);
                word.parts.push(Part::Expansion(expansion.to_owned()));
                self.visit(node);
            }
            _ => {
                self.script.has_syntax_errors |= source.replace("\\\n", "").contains('\n');
                self.visit(node);
                word.push_escaped(source, |_| true);
            }
        }
    }

    /// Adds the `range` of a double-quoted string or a here-document.
    fn append_quoted(&mut self, word: &mut Word, node: Node, range: Range<usize>) {
        let mut start = range.start;
        let expansions = children(node).into_iter().filter(|it| EXPANSIONS.contains(&it.kind()));
        for expansion in expansions.map(Some).chain([None]) {
            let end = expansion.map_or(range.end, |it| it.start_byte());
            let plain = self.text.get(start..end).unwrap_or_default();
            self.check_plain(plain);
            word.push_escaped(plain, |escaped| "$`\"\\".contains(escaped));
            if let Some(expansion) = expansion {
                self.append(word, expansion);
                start = expansion.end_byte();
            }
        }
    }

    /// The grammar takes some substitutions for plain text, such as backquotes in a here-document.
    fn check_plain(&mut self, text: &str) {
        let unescaped = text.replace("\\\\", "").replace("\\`", "").replace("\\$", "");
        self.script.has_syntax_errors |= unescaped.contains('`') || unescaped.contains("$(");
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

/// The items of `a && b && c`, which the tree nests as deeply as the list is long.
fn flattened(list: Node) -> Vec<Node> {
    let (mut items, mut pending) = (Vec::new(), vec![list]);
    while let Some(next) = pending.pop() {
        match next.kind() {
            "list" => pending.extend(children(next).into_iter().rev()),
            _ => items.push(next),
        }
    }
    items
}
