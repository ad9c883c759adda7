//! An event with its signature and whatever text travels with it.

use crate::{
    Body, Content, ContentRef, Envelope, Extended, Extras, Flaw, Hash, MAX_CONTENT_BYTES,
    Sensitivity, Slot, encoding, merkle, signature::Signature,
};

/// A decoded event whose text matches its digests. Its signature has not been checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    signed: Vec<u8>,
    signature: Signature,
    content: Vec<Option<Content>>,
    envelope: Envelope,
    body: Option<Body>,
    /// Boxed, since most events have none.
    extras: Option<Box<Extras>>,
    leaf: Hash,
}

impl Record {
    /// Decodes `signed`, so that what is read and what was signed cannot differ.
    pub fn new(
        signed: Vec<u8>,
        signature: Signature,
        content: Vec<Option<Content>>,
    ) -> Result<Self, Flaw> {
        let envelope = Envelope::from_bytes(&signed)?;
        let matches = |(piece, signed): (&Option<Content>, &ContentRef)| {
            piece
                .as_ref()
                .is_none_or(|it| it.text.len() <= MAX_CONTENT_BYTES && it.digest() == signed.digest)
        };
        if content.len() != envelope.content.len()
            || !content.iter().zip(&envelope.content).all(matches)
        {
            return Err(Flaw::Content);
        }
        let decoded = Extended::from_bytes(&envelope.body, content.len()).ok();
        let (body, extras) = decoded.map(|it| (it.body, it.extras)).unzip();
        let extras = extras.filter(|extras| !extras.is_empty()).map(Box::new);
        let leaf = merkle::leaf_hash(&[&signed, &encoding::encode(&signature)]);
        Ok(Self { signed, signature, content, envelope, body, extras, leaf })
    }

    /// The signed fields.
    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// The body, unless it is malformed. That is its signer's violation, not a flaw in the log.
    pub fn body(&self) -> Option<&Body> {
        self.body.as_ref()
    }

    /// What the body says beyond the fields of format 1.
    pub fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(Extras::NONE)
    }

    /// The encoded envelope.
    pub fn signed_bytes(&self) -> &[u8] {
        &self.signed
    }

    /// The signature.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Whether a device reported a person's touch for this event, or for its cover. Like the rest of
    /// a record, it is proven once the record has been [`Verified`](crate::Verified).
    pub fn had_touch(&self) -> bool {
        self.signature.had_touch()
    }

    /// The first format that has this event's types of key and signature.
    pub fn signature_format(&self) -> u32 {
        if matches!(self.signature, Signature::SshEd25519(_)) {
            self.envelope.signer.first_format()
        } else {
            2
        }
    }

    /// The Merkle leaf hash, which covers the event and its signature but not its text.
    pub fn leaf(&self) -> Hash {
        self.leaf
    }

    /// One entry for each of the envelope's content digests; none where text is withheld or erased.
    pub fn content(&self) -> &[Option<Content>] {
        &self.content
    }

    /// The text in `slot`, if it is here.
    pub fn text(&self, slot: Slot) -> Option<&str> {
        self.content.get(slot.slot as usize)?.as_ref().map(|piece| piece.text.as_str())
    }

    /// The text in `slot`, if it is here and no more sensitive than `ceiling`.
    pub fn text_up_to(&self, slot: Slot, ceiling: Sensitivity) -> Option<&str> {
        let signed = self.envelope.content.get(slot.slot as usize)?;
        self.text(slot).filter(|_| signed.sensitivity <= ceiling)
    }

    /// Drops each piece of text that `unwanted` picks.
    pub fn detach(&mut self, unwanted: impl Fn(&ContentRef) -> bool) {
        for (piece, signed) in self.content.iter_mut().zip(&self.envelope.content) {
            piece.take_if(|_| unwanted(signed));
        }
    }

    /// Takes the text that this lacks from another copy of the same event. True if there was any.
    pub fn attach_from(&mut self, other: &Self) -> bool {
        let mut gained = false;
        for (piece, offered) in self.content.iter_mut().zip(&other.content) {
            if self.leaf == other.leaf && piece.is_none() && offered.is_some() {
                piece.clone_from(offered);
                gained = true;
            }
        }
        gained
    }

    /// A compact form for caches. Unlike a line, it is no part of the format.
    pub fn to_cached(&self) -> Vec<u8> {
        encoding::encode(&(&self.signed, &self.signature, &self.content))
    }

    /// Reads what [`Record::to_cached`] wrote.
    pub fn from_cached(bytes: &[u8]) -> Result<Self, Flaw> {
        let (signed, signature, content) = encoding::decode(bytes)?;
        Self::new(signed, signature, content)
    }
}
