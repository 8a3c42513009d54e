package examples

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// The core system's days: how many there are, and on which of them, from 0, something happens to an account.
const (
	coreDays     = 7
	openingDay   = 2
	movingDay    = 3
	correctedDay = 4
	closingDay   = 5
)

const (
	accountsPerBranch = 12
	accountsHeader    = "account_no,holder,product,org_id"
	postingsHeader    = "txn_id,at,account_no,kind,amount"
)

// coreBranch is a branch as the core system knows it.
type coreBranch struct {
	name string
	// code begins the codes of its offices and the numbers of its accounts.
	code int
}

func (b coreBranch) account(n int) string { return fmt.Sprintf("%d%05d", b.code, n) }

// open lists the accounts of a day. The last is opened late, and the one before it is closed.
func (coreBranch) open(day int) (accounts []int) {
	for n := 1; n <= accountsPerBranch; n++ {
		if (n != accountsPerBranch || day >= openingDay) && (n != accountsPerBranch-1 || day < closingDay) {
			accounts = append(accounts, n)
		}
	}
	return accounts
}

// addAccounts writes a day's snapshot. The first account changes its office on the day of the move.
func (b coreBranch) addAccounts(into files, folder string, day, move int) {
	for _, n := range b.open(day) {
		office, product := 2-n%2, []string{"current", "savings", "deposit"}[n%3]
		if n == 1 && day >= move {
			office = 2
		}
		into.addLine(folder+"/accounts_"+b.name+".csv", accountsHeader,
			fmt.Sprintf("%s,%s,%s,%d0%d\n", b.account(n), []string{"王芳", "李伟", "张敏", "刘洋", "陈静"}[n%5], product, b.code, office))
	}
}

// addPostings writes two for each open account, or without its last line one less. A day always gets the same.
// It gives the fen of all its debits and credits.
func (b coreBranch) addPostings(into files, folder string, day int, date time.Time, complete bool) (totals [2]int) {
	random, open := rand.New(rand.NewPCG(uint64(b.code), uint64(day))), b.open(day)
	for i := range 2 * len(open) {
		at, fen, kind := date.Add(9*time.Hour+time.Duration(i)*20*time.Minute), 1000+random.IntN(500_000), random.IntN(2)
		if totals[kind] += fen; complete || i < 2*len(open)-1 {
			into.addLine(folder+"/txns_"+b.name+".csv", postingsHeader, fmt.Sprintf("T%d%d%03d,%s,%s,%s,%d.%02d\n",
				b.code, day, i+1, at.Format(time.DateTime), b.account(open[i%len(open)]), postingKinds[kind], fen/100, fen%100))
		}
	}
	return totals
}

var postingKinds = [2]string{"debit", "credit"}

func (b coreBranch) addLedger(into files, folder string, totals [2]int) {
	for kind, fen := range totals {
		into.addLine(folder+"/ledger_"+b.name+".csv", "kind,total", fmt.Sprintf("%s,%d.%02d\n", postingKinds[kind], fen/100, fen%100))
	}
}

// generateCore writes a folder for each of the last days, and two corrections. South's is in the inbox already. North's waits in later/.
// A ledger with a wrong total waits in unbalanced/.
func generateCore(into files, end time.Time) {
	north, south := coreBranch{"north", 1}, coreBranch{"south", 2}
	for day := range coreDays {
		date := end.AddDate(0, 0, day-coreDays)
		folder := date.Format("20060102")
		for _, b := range []coreBranch{north, south} {
			b.addAccounts(into, "inbox/"+folder, day, movingDay)
			totals := b.addPostings(into, "inbox/"+folder, day, date, b != south || day != correctedDay)
			b.addLedger(into, "inbox/"+folder, totals)
			if b == north && day == coreDays-1 {
				b.addLedger(into, "unbalanced/"+folder+"_R1", [2]int{totals[0] + 10_000, totals[1]})
			}
		}
		switch day {
		case correctedDay:
			south.addPostings(into, "inbox/"+folder+"_R1", day, date, true)
		case movingDay - 1:
			north.addAccounts(into, "later/"+folder+"_R1", day, day)
		}
	}
}
