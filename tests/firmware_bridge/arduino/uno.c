// A simulated Uno with the example sketch's wiring, as a shared library for simulated_uno.py.

#include <simavr/avr_extint.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdlib.h>
#include <string.h>

enum { HERTZ = 16000000, RAM_START = 0x100, UNTOUCHED = 0xA5, BUFFER_BYTES = 4096 };
enum { DDRB = 0x24, PORTB = 0x25, PORTD = 0x2B };                  // addresses
enum { LEFT_STEP = 2, RIGHT_STEP = 3, LEFT_DIR = 5, RIGHT_DIR = 6 };  // bits of port D
enum { ENABLE = 0, FIRST_SWITCH = 1, SWITCHES = 3, BRUSHES = 4 };     // bits of port B

// simulated_uno.py mirrors the fields up to `sent`.
typedef struct {
  double last_step_s;
  int32_t steps[2];  // left and right, forwards
  int32_t brushes_on;
  int32_t sent_bytes;
  uint8_t sent[BUFFER_BYTES];
  avr_t *avr;
  uint32_t static_bytes;
  int uart_full;
} Uno;

static void on_step(avr_irq_t *irq, uint32_t level, void *param) {
  Uno *uno = param;
  const uint8_t *io = uno->avr->data;
  const int powered = (io[DDRB] & ~io[PORTB]) >> ENABLE & 1;
  if (!level || irq->value || !powered) return;
  const int right = irq->irq == RIGHT_STEP;
  const int direction = io[PORTD] >> (right ? RIGHT_DIR : LEFT_DIR) & 1;
  uno->steps[right] += direction != right ? 1 : -1;  // the motors face opposite ways
  uno->last_step_s = (double)uno->avr->cycle / HERTZ;
}

static void on_byte(avr_irq_t *irq, uint32_t byte, void *param) {
  Uno *uno = param;
  if (uno->sent_bytes < BUFFER_BYTES) uno->sent[uno->sent_bytes++] = byte;
}

static void on_flow(avr_irq_t *irq, uint32_t level, void *param) {
  if (level) ((Uno *)param)->uart_full = irq->irq == UART_IRQ_OUT_XOFF;
}

static avr_irq_t *uart(Uno *uno, int line) { return avr_io_getirq(uno->avr, AVR_IOCTL_UART_GETIRQ('0'), line); }

static avr_irq_t *pin(Uno *uno, char port, int bit) {
  return avr_io_getirq(uno->avr, AVR_IOCTL_IOPORT_GETIRQ(port), bit);
}

static void stay_quiet(avr_t *avr, const int level, const char *format, va_list arguments) {}

static void start(Uno *uno) {
  uint32_t flags = 0;  // neither print what it sends, nor sleep while it waits
  avr_ioctl(uno->avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
  memset(uno->avr->data + RAM_START, UNTOUCHED, uno->avr->ramend + 1 - RAM_START);
  uno->uart_full = 0;
  // The step pins double as unused interrupt pins, which simavr would otherwise poll at every cycle.
  for (int line = 0; line < 2; line++) avr_extint_set_strict_lvl_trig(uno->avr, line, 0);
}

Uno *uno_open(const char *elf_path) {
  elf_firmware_t firmware = {0};
  avr_global_logger_set(stay_quiet);
  if (elf_read_firmware(elf_path, &firmware)) return NULL;
  Uno *uno = calloc(1, sizeof *uno);
  uno->avr = avr_make_mcu_by_name("atmega328p");
  avr_init(uno->avr);
  firmware.frequency = HERTZ;
  avr_load_firmware(uno->avr, &firmware);
  uno->static_bytes = firmware.datasize + firmware.bsssize;
  uno->last_step_s = -1;
  avr_irq_register_notify(pin(uno, 'D', LEFT_STEP), on_step, uno);
  avr_irq_register_notify(pin(uno, 'D', RIGHT_STEP), on_step, uno);
  avr_irq_register_notify(uart(uno, UART_IRQ_OUTPUT), on_byte, uno);
  avr_irq_register_notify(uart(uno, UART_IRQ_OUT_XON), on_flow, uno);
  avr_irq_register_notify(uart(uno, UART_IRQ_OUT_XOFF), on_flow, uno);
  start(uno);
  return uno;
}

void uno_restart(Uno *uno) {
  const avr_cycle_count_t cycle = uno->avr->cycle;
  avr_reset(uno->avr);
  uno->avr->cycle = cycle;
  start(uno);
}

// Bit 0 opens the left bumper's switch, bit 1 the right's, and bit 2 takes the floor from under the cliff sensor.
void uno_set_switches(Uno *uno, int bits) {
  avr_ioport_external_t held = {
      .name = 'B', .mask = ((1 << SWITCHES) - 1) << FIRST_SWITCH, .value = bits << FIRST_SWITCH};
  avr_ioctl(uno->avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('B'), &held);
  for (int bit = 0; bit < SWITCHES; bit++) avr_raise_irq(pin(uno, 'B', FIRST_SWITCH + bit), bits >> bit & 1);
}

// Returns how many of the bytes its UART took, or -1 if the program crashed.
int uno_run(Uno *uno, double until_s, const uint8_t *bytes, int count) {
  const avr_cycle_count_t until = until_s * HERTZ;
  int taken = 0;
  while (taken < count && !uno->uart_full) avr_raise_irq(uart(uno, UART_IRQ_INPUT), bytes[taken++]);
  while (uno->avr->cycle < until) {
    if (avr_run(uno->avr) != cpu_Running) return -1;
  }
  uno->brushes_on = uno->avr->data[PORTB] >> BRUSHES & 1;
  return taken;
}

// The static variables and the deepest stack so far.
int uno_ram_bytes(Uno *uno) {
  uint32_t address = RAM_START + uno->static_bytes;
  while (uno->avr->data[address] == UNTOUCHED) address++;
  return uno->static_bytes + uno->avr->ramend + 1 - address;
}
