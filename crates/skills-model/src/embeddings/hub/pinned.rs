//! The models that recall was measured with, each at the commit that was measured.

use crate::embeddings::{
    SentenceModel,
    folder::{CONFIG, MODULES, POOLING, SENTENCE, TOKENIZER, WEIGHTS},
};

pub(super) struct Pinned {
    name: &'static str,
    pub(super) commit: &'static str,
    /// Each file's name, size and SHA-256.
    files: [(&'static str, u64, &'static str); 6],
}

impl Pinned {
    pub(super) fn of(name: &str) -> Option<&'static Self> {
        MODELS.iter().find(|model| model.name == name)
    }

    /// A file's size and SHA-256.
    pub(super) fn file(&self, file: &str) -> Option<(u64, &'static str)> {
        let (_, size, sha256) = self.files.iter().find(|(name, ..)| *name == file)?;
        Some((*size, sha256))
    }
}

#[rustfmt::skip]
static MODELS: [Pinned; 2] = [
    Pinned {
        name: SentenceModel::DEFAULT,
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        files: [
            (CONFIG, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
            (MODULES, 349, "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf"),
            (POOLING, 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
            (SENTENCE, 53, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"),
            (TOKENIZER, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
            (WEIGHTS, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
        ],
    },
    Pinned {
        name: SentenceModel::MULTILINGUAL,
        commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        files: [
            (CONFIG, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
            (MODULES, 229, "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460"),
            (POOLING, 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
            (SENTENCE, 53, "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"),
            (TOKENIZER, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
            (WEIGHTS, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        ],
    },
];
