//! The models that can be installed by name, each pinned by the digests of its files.

use crate::{Error, Result};

pub(super) struct Published {
    /// What people type.
    pub alias: &'static str,
    pub name: &'static str,
    /// The SHA-256 and the size of each of [`ledger_embed::FILES`].
    pub files: [(&'static str, u64); 3],
}

pub(super) const PUBLISHER: &str = "sentence-transformers";

/// The first is the default.
pub(super) static MODELS: [Published; 2] = [
    Published {
        alias: "english",
        name: "all-MiniLM-L6-v2",
        files: [
            ("953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41", 612),
            ("be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037", 466_247),
            ("53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db", 90_868_376),
        ],
    },
    Published {
        alias: "multilingual",
        name: "paraphrase-multilingual-MiniLM-L12-v2",
        files: [
            ("6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e", 645),
            ("2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8", 9_081_518),
            ("eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b", 470_641_600),
        ],
    },
];

pub(super) fn find(typed: &str) -> Result<&'static Published> {
    let is_named = |model: &&Published| {
        let full = format!("{PUBLISHER}/{}", model.name);
        [model.alias, model.name, &full].iter().any(|name| name.eq_ignore_ascii_case(typed.trim()))
    };
    MODELS.iter().find(is_named).ok_or_else(|| {
        let names = MODELS.each_ref().map(|model| format!("`{}` ({})", model.alias, model.name));
        Error::input(
            "unknown-model",
            format!("{typed:?} is neither a folder nor a model that can be downloaded"),
            format!("choose {}, or give a folder that holds a model", names.join(" or ")),
        )
    })
}
