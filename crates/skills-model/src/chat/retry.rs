//! When to ask again, and after how long.

use std::time::Duration;

use super::ChatFailure;

const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(super) struct Retries {
    pub(super) count: u32,
    pub(super) first_wait: Duration,
}

impl Retries {
    pub(super) async fn run<T, F>(self, attempt: impl Fn() -> F) -> Result<T, ChatFailure>
    where
        F: Future<Output = Result<T, ChatFailure>>,
    {
        let mut backoff = self.first_wait.min(LONGEST_WAIT);
        for _ in 0..self.count {
            let failure = match attempt().await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let wait = match failure {
                ChatFailure::Connection(_) => backoff,
                ChatFailure::Status { status: 408 | 429 | 500.., retry_after, .. } => {
                    retry_after.unwrap_or(backoff)
                }
                _ => return Err(failure),
            };
            if wait > LONGEST_WAIT {
                return Err(failure);
            }
            tracing::debug!(%failure, ?wait, "asking the model again");
            tokio::time::sleep(wait).await;
            backoff = (backoff * 2).min(LONGEST_WAIT);
        }
        attempt().await
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use tokio::time::Instant;

    use super::*;

    /// The seconds on a paused clock at which each attempt is made.
    async fn attempts(count: u32, retry_after: Option<Duration>) -> Vec<u64> {
        let start = Instant::now();
        let times = RefCell::new(Vec::new());
        let retries = Retries { count, first_wait: Duration::from_secs(10) };
        let outcome = retries.run::<(), _>(|| async {
            times.borrow_mut().push(start.elapsed().as_secs());
            Err(ChatFailure::Status { status: 429, message: String::new(), retry_after })
        });
        outcome.await.unwrap_err();
        times.into_inner()
    }

    #[tokio::test(start_paused = true)]
    async fn waits_double_up_to_a_minute() {
        assert_eq!(attempts(5, None).await, [0, 10, 30, 70, 130, 190]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_wait_that_the_server_asks_for_is_kept() {
        assert_eq!(attempts(2, Some(Duration::from_secs(45))).await, [0, 45, 90]);
    }
}
