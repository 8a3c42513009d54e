package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
)

const cardDevices = 5000

var newYear = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// cardProject has a feed of card transactions, with key, lookup and mask, and its dictionary of devices.
func cardProject() map[string]string {
	var devices strings.Builder
	devices.WriteString("device_id,org_id\n")
	for i := range cardDevices {
		fmt.Fprintf(&devices, "D%05d,O%03d\n", i, i%200)
	}
	return map[string]string{
		"reference/devices.csv": devices.String(),
		"dictionaries/devices.yaml": `source: {files: reference/devices.csv}
columns: [{name: device_id, type: string}, {name: org_id, type: string}]
key: [device_id]
`,
		"feeds/cards.yaml": `source: {files: inbox/*.csv}
columns:
  - {name: txn_id, type: string}
  - {name: at, type: datetime}
  - {name: card_no, type: string, mask: card}
  - {name: device_id, type: string, required: true}
  - {name: merchant_id, type: int}
  - {name: txn_type, type: int}
  - {name: channel, type: string}
  - {name: amount, type: decimal, scale: 2, min: 0, required: true}
  - {name: currency, type: string}
  - {name: status, type: string}
key: [txn_id]
time: at
lookups: [{dictionary: devices, match: {device_id: device_id}, take: [org_id]}]
index: [org_id, at]
`,
	}
}

// cards describes a file of made-up transactions, of which 1% are faulty.
type cards struct {
	// first numbers the first transaction; files whose ranges do not overlap share no key.
	first, rows int
	// The transactions are spread evenly over the days from this one.
	from time.Time
	days int
	// scrambled gives each number a key that has no order. With stride, only every so many numbers are used.
	scrambled bool
	stride    int
	// halfBad makes every other row's amount unreadable. Chinese has the channels in Chinese.
	halfBad, chinese bool
}

// key has an earlier letter if it is scrambled, so that it equals no plain key and lies below them all.
func (c cards) key(i int) string {
	const factor, keys = 6_700_417_001, 10_000_000_000 // the two have no common factor, so no two numbers share a key
	number := int64(c.first + i*max(1, c.stride))
	if c.scrambled {
		return fmt.Sprintf("S%010d", number*factor%keys)
	}
	return fmt.Sprintf("T%010d", number)
}

// cardTotals is what a file of cards must come to.
type cardTotals struct {
	control.Counts
	cents int64
}

func (c cards) write(path string) (want cardTotals, err error) {
	file, err := os.Create(path)
	if err != nil {
		return want, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	_, _ = out.WriteString("txn_id,at,card_no,device_id,merchant_id,txn_type,channel,amount,currency,status\n") // Flush reports errors
	random := rand.New(rand.NewPCG(1, uint64(c.first)))
	channels, statuses := []string{"ATM", "POS", "POS", "CDM", "WEB"}, []string{"00", "00", "00", "00", "00", "00", "00", "51", "55"}
	if c.chinese {
		channels = []string{"自助", "商户", "商户", "存款", "网银"}
	}
	var line, lastGood []byte
	for i := range c.rows {
		at := c.from.Add(time.Duration(int64(i)*int64(c.days)*86400/int64(c.rows)) * time.Second).Format(time.DateTime)
		cents, device := 100+random.Int64N(500000), random.IntN(cardDevices)
		amount := fmt.Sprintf("%d.%02d", cents/100, cents%100)
		fault := random.IntN(400)
		if c.halfBad && i%2 == 0 {
			fault = 0
		}
		switch fault {
		case 0:
			amount = "12.3O"
		case 1:
			at = "2024-02-30 10:00:00"
		case 2:
			device += cardDevices
		}
		line = fmt.Appendf(line[:0], "%s,%s,6222%012d,D%05d,%d,%d,%s,%s,CNY,%s\n", c.key(i), at, random.Int64N(2e6)*499979,
			device, 1+random.IntN(90000), 31+random.IntN(4), channels[random.IntN(len(channels))], amount, statuses[random.IntN(len(statuses))])
		want.Read++
		switch {
		case fault < 3:
			want.Rejected++
		case fault == 3 && lastGood != nil:
			line = append(line[:0], lastGood...)
			want.Duplicate++
		default:
			lastGood = append(lastGood[:0], line...)
			want.Loaded, want.cents = want.Loaded+1, want.cents+cents
		}
		_, _ = out.Write(line)
	}
	return want, errors.Join(out.Flush(), file.Sync(), file.Close())
}

// newCardSite starts a project with its dictionary loaded and its tables made.
func (b *bench) newCardSite(ctx context.Context, files map[string]string) (*site, error) {
	s, err := b.newSite(ctx, files)
	if err != nil {
		return nil, err
	}
	return s, s.runOrClose(ctx)
}

// newBranchSite is newCardSite for the payments, under compose's settings. A million rows then go through ODS_TMP on disk.
func (b *bench) newBranchSite(ctx context.Context) (*site, error) {
	s, err := b.newComposeSite(ctx, paymentsProject())
	if err != nil {
		return nil, err
	}
	return s, s.runOrClose(ctx)
}

func (s *site) runOrClose(ctx context.Context) error {
	_, err := s.decant(ctx, "run")
	if err != nil {
		s.close()
	}
	return err
}

// holdsCards demands that DW shows these rows and this sum.
func (s *site) holdsCards(ctx context.Context, rows, cents int64) error {
	var gotRows, gotCents int64
	err := s.Warehouse.One(ctx, "SELECT toInt64(count()), toInt64(sum(amount) * 100) FROM cards", &gotRows, &gotCents)
	if err == nil && (gotRows != rows || gotCents != cents) {
		return fmt.Errorf("DW has %d rows and %d cents, and should have %d and %d", gotRows, gotCents, rows, cents)
	}
	return err
}
