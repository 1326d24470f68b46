//! Prints the text of the documents named on the command line, and on stderr how long each took.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use hubport_documents::{Format, Pool, Priority, run_worker};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if env::args().nth(1).as_deref() == Some("document-worker") {
        return Ok(run_worker());
    }
    let pool = Pool::new(env::current_exe()?);
    let mut status = ExitCode::SUCCESS;
    for path in env::args().skip(1) {
        let format = Format::of_name(&path).ok_or_else(|| format!("{path} is not a document"))?;
        let started = Instant::now();
        match pool.extract(format, &fs::read(&path)?, Priority::Interactive, &|| true) {
            Ok(document) => {
                eprintln!("{path}: {:.2?}", started.elapsed());
                io::stdout().write_all(document.text.as_bytes())?;
            }
            Err(error) => {
                eprintln!("{path}: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
