use crate::{Bench, Result};

pub fn run(_bench: &Bench) -> Result<()> {
    Err("this suite is not written".into())
}
