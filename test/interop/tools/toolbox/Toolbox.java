import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.internals.Exit;

/** Runs one main class after another, each as if it had the process to itself. Calls and outcomes are lines of JSON. */
public final class Toolbox {
  public record Call(String mainClass, String[] args, String input) {}

  public record Outcome(int code, String stdout, String stderr) {}

  private static final class Exited extends Error {}

  private static final ByteArrayOutputStream STDOUT = new ByteArrayOutputStream();
  private static final ByteArrayOutputStream STDERR = new ByteArrayOutputStream();
  private static final List<Runnable> SHUTDOWN_HOOKS = new ArrayList<>();
  private static Outcome outcome;

  public static void main(String[] args) throws Exception {
    var json = new ObjectMapper();
    var calls = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var outcomes = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    // Set once, because the logger keeps the streams that it first saw.
    System.setOut(new PrintStream(STDOUT, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(STDERR, true, StandardCharsets.UTF_8));
    Exit.setShutdownHookAdder((name, hook) -> SHUTDOWN_HOOKS.add(hook));
    Exit.setExitProcedure(Toolbox::exit);

    for (String line; (line = calls.readLine()) != null; ) {
      outcomes.println(json.writeValueAsString(run(json.readValue(line, Call.class))));
    }
  }

  /** A tool may catch the error, print it and exit again, none of which a real process would have lived to do. */
  private static void exit(int code, String message) {
    end(code);
    throw new Exited();
  }

  private static void end(int code) {
    if (outcome != null) return;
    outcome = new Outcome(code, STDOUT.toString(StandardCharsets.UTF_8), STDERR.toString(StandardCharsets.UTF_8));
  }

  private static Outcome run(Call call) throws ReflectiveOperationException {
    outcome = null;
    STDOUT.reset();
    STDERR.reset();
    System.setIn(new ByteArrayInputStream(call.input().getBytes(StandardCharsets.UTF_8)));
    try {
      Class.forName(call.mainClass()).getMethod("main", String[].class).invoke(null, (Object) call.args());
      end(0);
    } catch (InvocationTargetException thrown) {
      thrown.getCause().printStackTrace();
      end(1);
    }
    SHUTDOWN_HOOKS.forEach(Runnable::run);
    SHUTDOWN_HOOKS.clear();
    return outcome;
  }
}
