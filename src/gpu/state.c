#include "gpu/state.h"

#include <stdarg.h>
#include <stdio.h>

zest_status gpu_fail(zest_context *context, zest_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(context->error, sizeof context->error, format, arguments);
  va_end(arguments);
  return status;
}

zest_status gpu_check(zest_context *context, gpu_error error, const char *action) {
  if (error == GPU(Success)) {
    return ZEST_OK;
  }
  (void)GPU(GetLastError)();
  return gpu_fail(context, error == GPU_OUT_OF_MEMORY ? ZEST_ERROR_MEMORY : ZEST_ERROR_DEVICE,
                  GPU_RUNTIME_NAME " could not %s: %s.", action, GPU(GetErrorString)(error));
}

/* A failure to record shows again when the queue is waited for. */
void gpu_begin_stage(zest_context *context, gpu_slot *slot, gpu_stage stage) {
  if (context->timed) {
    (void)GPU(EventRecord)(slot->stage_bounds[stage][0], slot->queue);
  }
}

void gpu_end_stage(zest_context *context, gpu_slot *slot, gpu_stage stage) {
  if (context->timed) {
    (void)GPU(EventRecord)(slot->stage_bounds[stage][1], slot->queue);
    slot->timed_stages |= 1U << stage;
  }
}

zest_status gpu_finish(zest_context *context, gpu_slot *slot) {
  unsigned stages = slot->timed_stages;
  slot->timed_stages = 0;
  TRY_GPU(context, GPU(StreamSynchronize)(slot->queue), "finish its work");
  context->caller_awaited |= slot == gpu_state_of(context)->slots;
  for (unsigned stage = 0; stage < GPU_STAGES; stage++) {
    if (stages >> stage & 1) {
      float milliseconds;
      gpu_event *bounds = slot->stage_bounds[stage];
      TRY_GPU(context, GPU(EventElapsedTime)(&milliseconds, bounds[0], bounds[1]), "read a timer");
      *(stage == GPU_KERNELS ? &context->timing.kernels : &context->timing.transfers) +=
          milliseconds / 1e3;
    }
  }
  return ZEST_OK;
}
