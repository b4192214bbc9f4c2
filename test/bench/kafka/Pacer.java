import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleConsumer;

/** Sends by the clock, whatever has been acknowledged. The Java twin of src/drivers/pacer.ts. */
final class Pacer {
  private final FutureTask<Void> running;
  private volatile boolean stopping;

  /** The sender is given the time at which each record was due, by machineMs(). */
  Pacer(double recordsPerSecond, double tickMs, DoubleConsumer send) {
    running = new FutureTask<>(() -> run(1000 / recordsPerSecond, tickMs, send), null);
    new Thread(running).start();
  }

  static double machineMs() {
    return System.nanoTime() / 1e6;
  }

  /** Records that are overdue are not sent. */
  void stop() throws Exception {
    stopping = true;
    running.get();
  }

  private void run(double intervalMs, double tickMs, DoubleConsumer send) {
    double startMs = machineMs();
    long sent = 0;
    for (long tick = 0; !stopping; tick++) {
      double tickAtMs = startMs + tick * tickMs;
      while (machineMs() < tickAtMs) LockSupport.parkNanos((long) ((tickAtMs - machineMs()) * 1e6));
      long due = (long) ((machineMs() - startMs) / intervalMs) + 1;
      for (; sent < due && !stopping; sent++) send.accept(startMs + sent * intervalMs);
    }
  }
}
