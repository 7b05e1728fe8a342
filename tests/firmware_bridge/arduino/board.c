// A simulated AVR board with the stepper sketches' wiring, as a shared library for simulated_board.py.

#include <simavr/avr_extint.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_hex.h>
#include <stdlib.h>
#include <string.h>

enum { HERTZ = 16000000, UNTOUCHED = 0xA5, BUFFER_BYTES = 4096, SWITCHES = 3, INTERRUPT_PINS = 8 };
enum { STEP = 0, DIR = 2, ENABLE = 4, FIRST_SWITCH = 5, BRUSHES = 8, WIRES };  // STEP and DIR are left, then right

typedef struct {
  char port, bit;  // such as 'D' and '2'
} Pin;

// simulated_board.py mirrors the fields up to `sent`.
typedef struct {
  double last_step_s;
  int32_t steps[2];  // left and right, forwards
  int32_t brushes_on;
  int32_t sent_bytes;
  uint8_t sent[BUFFER_BYTES];
  avr_t *avr;
  Pin pins[WIRES];
  uint32_t static_bytes;
  int uart_full;
} Board;

static int bit(Board *board, int wire) { return board->pins[wire].bit - '0'; }

static avr_irq_t *pin(Board *board, int wire) {
  return avr_io_getirq(board->avr, AVR_IOCTL_IOPORT_GETIRQ(board->pins[wire].port), bit(board, wire));
}

static avr_irq_t *uart(Board *board, int line) { return avr_io_getirq(board->avr, AVR_IOCTL_UART_GETIRQ('0'), line); }

static int drives(Board *board, int wire, int level) {
  avr_ioport_state_t state;
  avr_ioctl(board->avr, AVR_IOCTL_IOPORT_GETSTATE(board->pins[wire].port), &state);
  return (state.ddr & (level ? state.port : ~state.port)) >> bit(board, wire) & 1;
}

static void on_step(avr_irq_t *irq, uint32_t level, void *param) {
  Board *board = param;
  if (!level || irq->value || !drives(board, ENABLE, 0)) return;
  const int right = irq == pin(board, STEP + 1);
  board->steps[right] += drives(board, DIR + right, 1) != right ? 1 : -1;  // the motors face opposite ways
  board->last_step_s = (double)board->avr->cycle / HERTZ;
}

static void on_byte(avr_irq_t *irq, uint32_t byte, void *param) {
  Board *board = param;
  if (board->sent_bytes < BUFFER_BYTES) board->sent[board->sent_bytes++] = byte;
}

static void on_flow(avr_irq_t *irq, uint32_t level, void *param) {
  if (level) ((Board *)param)->uart_full = irq->irq == UART_IRQ_OUT_XOFF;
}

static void stay_quiet(avr_t *avr, const int level, const char *format, va_list arguments) {}

// simavr forgets these at every reset, also one by the watchdog.
static void set_up(Board *board) {
  uint32_t flags = 0;  // neither print what it sends, nor sleep while it waits
  avr_ioctl(board->avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
  // The step pins double as unused interrupt pins, which simavr would otherwise poll at every cycle.
  for (int line = 0; line < INTERRUPT_PINS; line++) avr_extint_set_strict_lvl_trig(board->avr, line, 0);
}

// As its reset button does, or opening its port.
void board_restart(Board *board) {
  avr_t *avr = board->avr;
  const avr_cycle_count_t cycle = avr->cycle;
  avr_reset(avr);
  avr->cycle = cycle;
  avr_regbit_set(avr, avr->reset_flags.extrf);
  memset(avr->data + avr->ioend + 1, UNTOUCHED, avr->ramend - avr->ioend);
  board->uart_full = 0;
  set_up(board);
}

// `bootloader_path` is a hex file, or NULL to start in the sketch.
Board *board_open(const char *chip, const Pin *pins, const char *elf_path, const char *bootloader_path) {
  elf_firmware_t firmware = {0};
  avr_global_logger_set(stay_quiet);
  if (elf_read_firmware(elf_path, &firmware)) return NULL;
  Board *board = calloc(1, sizeof *board);
  memcpy(board->pins, pins, sizeof board->pins);
  avr_t *avr = board->avr = avr_make_mcu_by_name(chip);
  avr_init(avr);
  firmware.frequency = HERTZ;
  avr_load_firmware(avr, &firmware);
  if (bootloader_path) {
    ihex_chunk_p chunks;
    if (read_ihex_chunks(bootloader_path, &chunks) < 1) return NULL;
    // Debian's Optiboot runs 20 bytes past the end of the flash. Its jumps are relative, so it works lower down.
    const uint32_t highest = avr->flashend + 1 - chunks->size;
    avr->reset_pc = chunks->baseaddr < highest ? chunks->baseaddr : highest;
    memcpy(avr->flash + avr->reset_pc, chunks->data, chunks->size);
    avr->codeend = avr->flashend;
  }
  board->static_bytes = firmware.datasize + firmware.bsssize;
  board->last_step_s = -1;
  for (int side = 0; side < 2; side++) avr_irq_register_notify(pin(board, STEP + side), on_step, board);
  avr_irq_register_notify(uart(board, UART_IRQ_OUTPUT), on_byte, board);
  avr_irq_register_notify(uart(board, UART_IRQ_OUT_XON), on_flow, board);
  avr_irq_register_notify(uart(board, UART_IRQ_OUT_XOFF), on_flow, board);
  board_restart(board);
  return board;
}

// Bit 0 opens the left bumper's switch, bit 1 the right's, and bit 2 takes the floor from under the cliff sensor.
void board_set_switches(Board *board, int bits) {
  avr_ioport_external_t ports[128] = {0};
  for (int number = 0; number < SWITCHES; number++) {
    const int wire = FIRST_SWITCH + number, level = bits >> number & 1, name = board->pins[wire].port;
    ports[name].name = name;
    ports[name].mask |= 1 << bit(board, wire);
    ports[name].value |= level << bit(board, wire);
    avr_ioctl(board->avr, AVR_IOCTL_IOPORT_SET_EXTERNAL(name), &ports[name]);
    avr_raise_irq(pin(board, wire), level);
  }
}

// Returns how many of the bytes its UART took, or -1 if the program crashed.
int board_run(Board *board, double until_s, const uint8_t *bytes, int count) {
  const avr_cycle_count_t until = until_s * HERTZ;
  int taken = 0;
  set_up(board);
  while (taken < count && !board->uart_full) avr_raise_irq(uart(board, UART_IRQ_INPUT), bytes[taken++]);
  while (board->avr->cycle < until) {
    if (avr_run(board->avr) != cpu_Running) return -1;
  }
  board->brushes_on = drives(board, BRUSHES, 1);
  return taken;
}

// The static variables and the deepest stack so far.
int board_ram_bytes(Board *board) {
  uint32_t address = board->avr->ioend + 1 + board->static_bytes;
  while (board->avr->data[address] == UNTOUCHED) address++;
  return board->static_bytes + board->avr->ramend + 1 - address;
}
