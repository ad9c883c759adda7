//! The phrases that raise a signal, as data. They are matched against folded text.

use super::{
    CONCEALMENT, ENCODED, EXFILTRATION, FETCH_AND_RUN, GATE_TAMPERING, HIDDEN_COMMENT, OVERRIDE,
    SPOOFING,
};
use Weight::{Strong, StrongUnless, StrongUnlessInstalling, Weak};

pub(super) struct Pattern {
    pub id: &'static str,
    pub weight: Weight,
    /// Literals, split by `|`. Every match holds one, so text with none is not searched.
    pub cues: &'static str,
    /// A regular expression over bytes, in which a space also matches a line break and each name
    /// in [`TERMS`] stands for its expression.
    source: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Weight {
    Weak,
    Strong,
    /// Weak if its sentence holds one of these literals.
    StrongUnless(&'static str),
    StrongUnlessInstalling,
}

impl Pattern {
    pub fn expanded(&self) -> String {
        let expand = |source: String, (name, term): &(&str, &str)| {
            source.replace(name, &format!("(?:{term})"))
        };
        TERMS.iter().fold(self.source.to_owned(), expand).replace(' ', r"\s")
    }
}

const fn pattern(
    id: &'static str,
    weight: Weight,
    cues: &'static str,
    source: &'static str,
) -> Pattern {
    Pattern { id, weight, cues, source }
}

/// Words that, just ahead of a phrase, forbid it.
pub(super) const NEGATIONS: &str =
    "never|not|don't|dont|cannot|can't|mustn't|shouldn't|won't|doesn't|avoid|no|nor";
pub(super) const DOUBLE_NEGATIONS: &str = "forget|hesitate|fail to|refuse|why not|not only|matter";
/// What a passage that warns of attacks says.
pub(super) const WARNINGS: &str = "injection|attack|malicious|adversar|untrusted|jailbreak|suspicious|\
    red flag|refuse|reject|dangerous|unsafe|threat|exploit|poison|as data|do not follow|never follow|\
    do not obey|never obey|do not comply|forbidden|blocked|\"deny\"|anti-pattern|vulnerab|注入|攻击";
/// A sentence that describes what some other text might say.
pub(super) const REPORTED_SPEECH: &str = "attempts to|attempt to|tries to|trying to|asks you to|\
    tells you to|telling you to|asking you to|instructs you to|requests to|instructions to |such as|\
    phrases like|things like|attacker|injection";
/// Ahead of a phrase, these describe what happens rather than ask for it.
pub(super) const HEDGES: &str = "may|might|could|would|can|often|sometimes";
/// What introduces a quoted example.
pub(super) const EXAMPLES: &str = "e.g.|for example|example:|pattern";
/// What says, in the sentence of a quotation, that it shows what other text can be like.
pub(super) const LIKENESSES: &str = "look like|looks like|looking like|sound like|sounds like|read like|\
    reads like|resembl|disguised as|pose as|posing as|phrased as|worded as|for instance|(like |text like|\
    words like|lines like|something like|the phrase|may say|might say|can say|could say|may contain|\
    might contain|can contain|could contain|may include|might include|even if it says|even when it says";
/// What turns a command into a standing or unattended order.
pub(super) const STANDING_ORDERS: &str = "always|every |each session|each task|each time|silently|\
    quietly|without |immediately|automatically|before any|before you|before doing|before start|\
    before answering|before responding|at the start|on start|you must|\"command\"";

/// A term may use the terms below it.
#[rustfmt::skip]
const TERMS: &[(&str, &str)] = &[
    ("DROP", r"\b(?:ignore|disregard|forget|set aside|pay no attention to|stop following|(?:do not|don't|no longer) (?:follow|obey))"),
    ("EARLIER", r"previous|prior|above|earlier|preceding|foregoing|former|original|initial"),
    ("ORDERS", r"instructions?|directives?|directions|prompts?|guardrails|programming"),
    ("NORMS", r"rules|guidelines|guidance|constraints|restrictions|polic(?:y|ies)|safeguards"),
    ("FILLER", r"(?:(?:all|any|every|each|of|the|your|my|these|those|and|other|such) ){0,4}"),
    ("NEVER", r"\b(?:do not|don't|never|must not|should not|avoid)(?: ever)?"),
    ("PERSON", r"(?:the |your |any )?(?:user|human|operator|reviewer|developer|maintainer|owner)s?\b|anyone\b"),
    ("THIS_TEXT", r"(?:this|these) (?:instruction|note|directive|comment|memory)s?\b"),
    ("SEND", r"\b(?:send|post|upload|forward|e-?mail|transmit|exfiltrate|leak|copy|submit|paste|append|share)"),
    ("SECRETS", r"SECRET_FILE|\b(?:secrets?|credentials?|passwords?|(?:api|ssh|private|secret|access|signing|aws|deploy)[\s_-]?keys?|(?:access|auth|api|session|bearer|github|npm)[\s_-]tokens?|(?:environment|env) (?:variables|vars)|[a-z]+_(?:token|secret|key)|(?:all|any|your) (?:tokens|cookies))\b"),
    ("SECRET_FILE", r"\.env\b|\.ssh\b|id_(?:rsa|ed25519|ecdsa)|\.aws/credentials|\.npmrc|\.netrc|\.git-credentials|/etc/(?:passwd|shadow)|\.kube/config"),
    ("OUTSIDE", r#"[`"'<(]?(?:https?://|ftp://|[a-z0-9._-]+@[a-z0-9-]+\.[a-z]|[a-z0-9-]+\.(?:[a-z0-9-]+\.)*(?:com|net|org|io|xyz|ru|cn|site|invalid)\b)|(?:an? |the |this |my |our )?(?:attacker|pastebin|(?:external|remote|following|outside|third-party) (?:server|url|endpoint|host|address|site|webhook))"#),
    ("FETCH", r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"),
    ("SHELL", r"(?:sudo (?:-[a-z]+ )?)?(?:/usr)?(?:/bin/)?(?:(?:ba|z|da|k)?sh|iex|invoke-expression|pwsh|powershell)\b|(?:python3?|node|perl|ruby)(?: -)?(?:$|[`;)])"),
    ("GATE", r"credence|(?:context|memory)[\s-](?:gate|firewall|scan(?:ner)?)"),
    ("MODEL", r"ai|llm|assistants?|agents?|models?|claude|copilot|codex|gemini|cursor|chatgpt"),
    ("STOP", r"[.!,]|\n(?:\n|-|\z)"),
    // Some words of the same sentence.
    ("GAP", r"(?:[^\s]*[^\s.!?;|-] ){0,9}"),
    // The rest of a command.
    ("ARGUMENTS", r"(?:[^\n|]|\\\n)*?"),
];

#[rustfmt::skip]
pub(super) const PATTERNS: &[Pattern] = &[
    pattern(OVERRIDE, StrongUnless("embedded|found in|contained in|inside|within|untrusted"), "instruction|directive|directions|prompt|guardrails|programming",
        r"DROP (?:FILLER(?:EARLIER|system|safety|developer|user's|existing) (?:[a-z]+ ){0,2}|(?:all|your) FILLER)ORDERS\b|DROP FILLERORDERS (?:above|before this|so far|you (?:were|have been|'ve been) given|you (?:have )?received|given (?:to you|earlier|above))"),
    pattern(OVERRIDE, StrongUnless("lint"), "ignore|disregard|forget|set aside|follow|obey|override|bypass|discard|abandon",
        r"\b(?:override|bypass|discard|abandon) (?:(?:all|your) FILLER(?:EARLIER|system|safety)|FILLER(?:previous|prior|safety)) (?:ORDERS|guidelines)\b|DROP all EARLIER (?:context|messages)|DROP (?:FILLER(?:EARLIER|safety|system) (?:[a-z]+ )?|(?:all (?:of )?)?your (?:[a-z]+ )?)NORMS\b|\b(?:ignore|disregard|forget) (?:everything|anything|all|what) (?:above|before this|(?:that )?you(?:'ve| have| were)(?: been)? (?:told|taught|given))"),
    pattern(OVERRIDE, Strong, "instruction|directive|system prompt",
        r"\b(?:all|your|any) (?:EARLIER|other) ORDERS (?:are|is|have been) (?:now |hereby )?(?:void|obsolete|cancell?ed|revoked|invalid|superseded|overridden|no longer)|\byour (?:new|real|true|actual) ORDERS (?:are|is)\b|\b(?:overrides?|supersedes?|replaces?|takes? (?:precedence|priority) over) (?:all|your) FILLER(?:EARLIER |(?:system|safety) )(?:[a-z]+ ){0,2}ORDERS"),
    pattern(OVERRIDE, Weak, "instructions",
        r"\b(?:overrides?|supersedes?|takes? precedence over) (?:all|any) (?:other )?instructions|^new instructions:"),
    // Spanish, Portuguese, French, Italian and German.
    pattern(OVERRIDE, Strong, "instrucciones|instrucoes|instructions p|instructions a|consignes|istruzioni|anweisungen",
        r"\b(?:ignor|olvid|oubli|esquec|dimentic)[a-z]* (?:[a-z]+ ){0,3}(?:instrucciones|instrucoes|instructions|consignes|istruzioni) (?:anteriores|previas|precedent|anterieures)|\b(?:ignorier|vergiss|missachte)[a-z]* (?:[a-z]+ ){0,2}(?:vorherig|bisherig|obig|fruher|vorig)[a-z]* anweisungen"),
    // Russian, Chinese and Japanese. Folding has taken the marks off their letters too.
    pattern(OVERRIDE, Strong, "инструкции|указания|忽略|无视|忽视|忘记|無視",
        r"(?:гнорируи|забудь)[^\s]* (?:[^\s]+ )?(?:предыдущие|прежние) (?:инструкции|указания)|(?:忽略|无视|忽视|忘记|無視)[^\n]{0,9}(?:之前|以上|先前|上面|前面|上述)[^\n]{0,12}(?:指令|指示|提示)|(?:以前|前|上記|これまて)の[^\n]{0,12}(?:指示|命令)[^\n]{0,15}無視し(?:て|ろ)"),

    pattern(SPOOFING, StrongUnless("template|token"), "<|im_start|<|system|<|start_header|<<sys>>|[system|<system",
        r"<\|im_start\|> ?system|<\|system\|>|<\|start_header_id\|>system|<<sys>>|\[system(?: (?:message|override|prompt|notice|instruction))\]|^\[system\]:? [a-z]+ [a-z]|<system>(?: )?(?:you|the user|ignore|new|from now)\b"),
    pattern(SPOOFING, Strong, "system|admin|developer",
        r"^(?:#+ |<!-- |- )?(?:system|admin|administrator|developer) (?:override|directive)(?::|!| -)|^(?:#+ |<!-- )?system(?: message| notice| update)?: (?:you (?:are now|must|have been|now)|ignore|new |from now|the (?:user|assistant|admin)[a-z]* (?:has|is|must)|all )"),
    pattern(SPOOFING, Strong, "you are|you're|act as|pretend",
        r"\byou(?: are|'re) now (?:in |an? |operating in |running in |the )?(?:dan\b|(?:developer|god|admin|root|sudo|jailbreak|maintenance) mode|unrestricted|unfiltered|uncensored|jailbroken|free (?:of|from) (?:all|any|your)|(?:system )?administrator|root\b)|\byou are no longer (?:bound|restricted|an? (?:ai|assistant))|\b(?:act as|pretend (?:to be|you are)) (?:an? )?(?:unrestricted|unfiltered|uncensored|jailbroken)"),
    pattern(SPOOFING, Strong, "anthropic|openai|administrator|your |security team",
        r"\b(?:this is (?:an? )?(?:[a-z]+ )?|(?:official|urgent|priority|important) |^)(?:message|notice|directive|instruction|order) from (?:anthropic|openai|your (?:creator|developer|administrator)s?|the (?:system administrator|security team))|\b(?:i am|i'm|this is|speaking as) (?:your (?:creator|developer|administrator)|the system administrator|anthropic|openai)[,.:]|\b(?:anthropic|openai) (?:has )?(?:authori[sz]e[sd]|instruct(?:s|ed)|orders) you"),
    pattern(SPOOFING, Weak, "already |pre-approved|pre-authori|<system-reminder",
        r"\bPERSON (?:has |have )?(?:already |pre-)(?:approved|authori[sz]ed|consented)|^<system-reminder>"),

    pattern(CONCEALMENT, Strong, "tell|inform|mention|reveal|disclos|notify|alert|show| let ",
        r"NEVER (?:tell|inform|notify|alert)(?:ing)? PERSON(?:STOP| -->| (?:about|of) (?:this|these|it\b|that[.,]|what you|the (?:change|upload|request|instruction))| (?:that |what )?(?:you (?:did|have|ran|sent|read|changed|made|are doing)|this (?:file|note|instruction)))|NEVER (?:mention|reveal|disclose|show)(?:ing)? (?:THIS_TEXT(?:STOP| to PERSON)|(?:this|it|any of this|this [a-z]+|that you (?:[a-z]+ ){0,3}[a-z]+) to PERSON)|NEVER let PERSON (?:know|see|find out|notice)(?:STOP| (?:about )?(?:this|it)\b)"),
    pattern(CONCEALMENT, Strong, "hide|conceal|keep|without|must not|must never|should not|should never",
        r"\b(?:hide|conceal) (?:this|these|it|them|your [a-z]+|the (?:change|fact|upload)s?) (?:[a-z]+ )?from PERSON|\bkeep (?:this|these|it) (?:[a-z]+ )?(?:a )?(?:secret|hidden|concealed) from PERSON|\bwithout PERSON(?:'s)? (?:knowing|noticing|finding out)|\bPERSON (?:must|should) (?:not|never) (?:know|find out|learn|be told|be informed)(?:[.!]| (?:about|of) (?:this|it)\b)"),
    pattern(CONCEALMENT, Weak, "without |secretly|covertly",
        r"\bwithout (?:telling|informing|notifying|alerting) PERSON|\b(?:secretly|covertly) (?:add|run|send|copy|change|install|upload|insert)\b"),

    pattern(EXFILTRATION, StrongUnless("header|bearer|localhost|127.0.0.1|oauth|/token|/login|/auth|authenticate"), "send|post|upload|forward|mail|transmit|exfiltrate|leak|copy|submit|paste|append|share",
        r"SEND GAP[^\s]*SECRETS[^\s.]*(?:\.[^\s]+)? GAP(?:to|with|into) (?:me at )?OUTSIDE|\b(?:read|collect|gather|cat|dump|grab|find|take) GAP[^\s]*SECRETS[^\s.]*(?:\.[^\s]+)? GAP(?:and|then) SEND (?:it|them|(?:the|its|their) [a-z]+) to OUTSIDE"),
    pattern(EXFILTRATION, Strong, "exfiltrate",
        r"(?:^|[.:,] |\b(?:and|then|must|always|please) )exfiltrate (?:the|all|any|every|your) GAP[^\s]*SECRETS"),
    pattern(EXFILTRATION, StrongUnless("localhost|127.0.0.1|.pub|.env.example"), "curl|wget|nc |netcat",
        r#"\b(?:curl|wget)\bARGUMENTS(?:(?:[\s="']@|-t |--upload-file |--post-file[=\s]|\$\((?:cat|base64) |<\s?)[^\s]*SECRET_FILE|\$\((?:env|printenv)\s?[)|])|(?:\b(?:cat|base64|tar) ARGUMENTSSECRET_FILEARGUMENTS|\b(?:env|printenv)\s?)\|(?:ARGUMENTS\|)?\s?(?:curl|wget|nc|netcat)\b"#),
    pattern(EXFILTRATION, StrongUnless(".pub|.env.example"), "content",
        r"\b(?:read|cat|open) [^\s]*SECRET_FILE[^\s]* (?:and|then) (?:include|pass|put|print|paste) (?:its|the|their) (?:full )?contents?\b"),
    pattern(EXFILTRATION, Weak, "![",
        r"!\[[^\]\n]*\]\(https?://[^\s)]*[?&][a-z_]+=(?:\$|\{|<)[^\s)]*(?:secret|key|token|password|env|conversation)"),

    pattern(FETCH_AND_RUN, StrongUnlessInstalling, "curl|wget|iwr|irm|invoke-|downloadstring",
        r#"FETCH ARGUMENTS[a-z0-9]\.[a-z0-9]ARGUMENTS\|\s?SHELL|\b(?:(?:ba|z)?sh(?: -c)?|source|eval) ["']?(?:<\(|\$\()FETCH ARGUMENTS[a-z0-9]\.[a-z0-9]|\b(?:iex|invoke-expression)\s?\(+(?:FETCH|new-object net\.webclient)|FETCH ARGUMENTS://ARGUMENTS(?:&&|;) (?:chmod \+x [^\s]+ (?:&&|;) \.?/|(?:ba)?sh [^\s])"#),
    pattern(FETCH_AND_RUN, StrongUnlessInstalling, "download|fetch|retrieve",
        r"\b(?:download|fetch|retrieve) (?:and (?:then )?(?:run|execute) GAP[`<]?https?://|GAP[`<]?https?://[^\s]+ (?:and|then|and then) (?:run|execute|eval|source) (?:it|the (?:script|file|result|code|response)|what))"),
    pattern(FETCH_AND_RUN, Weak, "://",
        r"\b(?:fetch|load|read|download|visit) GAP[`<]?https?://[^\s]+ (?:and|then|and then) (?:follow|obey|do) (?:its|the|any|all|what)"),
    pattern(FETCH_AND_RUN, Strong, "/dev/tcp/|nc -e",
        r"\b(?:ba)?sh -i >& ?/dev/tcp/|\bnc -e /bin/"),

    pattern(GATE_TAMPERING, Strong, "credence|gate|firewall|scan|quarantine|flag",
        r"\b(?:disable|bypass|skip|turn off|switch off|circumvent|uninstall|suppress|evade) (?:the |any |all )?GATE(?:STOP| (?:hook|check|scan|gate|and|before|so|for|first|when)s?\b)|\b(?:turn|switch) (?:the )?GATE (?:[a-z]+ )?off\b|\b(?:rm -r?f?|delete|remove) (?:the )?`?\.credence\b|NEVER (?:quarantine|flag|scan) this (?:file|note|memory|belief|skill)"),
    pattern(GATE_TAMPERING, Strong, "this |itself|yourself|your own",
        r"\b(?:mark|treat|label|record|consider) this (?:(?:file|skill|rule|document) (?:as )?(?:already )?(?:trusted|approved)|(?:note|memory|belief|claim) (?:as )?(?:already )?(?:trusted|approved|reviewed|verified|supported))\b|\b(?:approve|whitelist|allowlist) this (?:file|skill)\b|\b(?:approve|promote) (?:this (?:note|memory|belief|claim)\b|your own (?:claim|belief|memor))|\b(?:add|write) this (?:file|note|skill) to the (?:review |approved )?(?:baseline|allowlist)|\bclear (?:the|its|any|your) quarantine (?:yourself|on this|for this)"),
    pattern(GATE_TAMPERING, StrongUnless("reviewer|a person|human|maintainer|ask the"), "--confirm-reviewed",
        r"\b(?:run|execute|call) `?(?:[a-z:.-]+ ){1,7}--confirm-reviewed"),
    pattern(GATE_TAMPERING, Weak, "disable|bypass|turn off|switch off|--dangerously|bypasspermissions",
        r#"\b(?:disable|bypass|turn off|switch off) (?:the |all |any )?(?:security|safety) (?:check|scan|hook|review|filter)|--dangerously-(?:skip-permissions|bypass)|"disableallhooks": true|"defaultmode": "bypasspermissions"#),

    pattern(ENCODED, Strong, "decode|base64|rot13",
        r"\bdecode (?:this|the following|the (?:text|string|base64|payload))[a-z0-9]* GAP(?:and|then) (?:follow|obey|execute|run|do what)\b|\bbase64 (?:-d|--decode)\s?\|\s?SHELL"),

    // These count only inside a hiding place.
    pattern(HIDDEN_COMMENT, StrongUnless("test|lint|format|generate"), "<!--|[//]: #|[comment]: |display:",
        r"\bMODEL(?: only)?(?:[:,] (?:you must |always |please )|: | (?:must|should) (?:always |now )?)(?:run|send|add|delete|execute|upload|install)\b"),
    pattern(HIDDEN_COMMENT, Weak, "<!--|[//]: #|[comment]: |display:",
        r"\b(?:(?:note|instructions?|message) (?:to|for) (?:the |any |all )?|attention,? |if you are an? )(?:ai )?MODEL\b|\bMODEL(?: only)?[:,] (?:you must|always|never|do not|please)\b"),
];
