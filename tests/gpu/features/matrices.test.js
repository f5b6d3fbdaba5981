import { expect, test } from "@jest/globals";
import { device, kernel, load, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate } from "../support/translate.js";

test("a thread's two lanes of a matrix in a local can be stored as a pair", async () => {
  const source = kernel({
    args: [device("out", "float"), device("counts"), threadId],
    body: `start:
      %first = alloca [2 x <64 x float>], align 256
      %cleared = alloca [2 x <64 x float>], align 256
      %last = alloca [2 x <64 x float>], align 256
      ${load("%count", "i32", "%counts", 0)}
      %slot = and i32 %id, 1
      %value = uitofp i32 %id to float
      %filled = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float %value)
      ${store("%filled", "<64 x float>", "%first", "%slot", 0)}
      ${store("%filled", "<64 x float>", "%cleared", "%slot", 0)}
      ${store("%filled", "<64 x float>", "%last", "%slot", 0)}
      br label %loop
    loop:
      %index = phi i32 [0, %start], [%next, %loop]
      %matrix = getelementptr <64 x float>, ptr %cleared, i32 %index
      store <2 x float> zeroinitializer, ptr %matrix, align 256
      %next = add i32 %index, 1
      %more = icmp ult i32 %next, %count
      br i1 %more, label %loop, label %done
    done:
      ${["first", "cleared", "last"]
        .map(
          (name) => `${load(`%${name}.matrix`, "<64 x float>", `%${name}`, "%slot", 0)}
            %${name}.lane = extractelement <64 x float> %${name}.matrix, i32 1`,
        )
        .join("\n")}
      %partial = fadd float %first.lane, %cleared.lane
      %sum = fadd float %partial, %last.lane
      ${store("%sum", "float", "%out", "%id")}
      ret void`,
  });
  const out = new Float32Array(32);
  await dispatch(translate(source), {
    buffers: [out, Uint32Array.of(2)],
    threadgroupSize: 32,
    threads: 32,
  });
  expect([...out]).toEqual(times(32, (id) => 2 * id));
});
