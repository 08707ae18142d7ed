package inspector

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

const (
	crowd  = 100_000
	markup = `<img src=x onerror="document.title='ran'"><b>&amp;`
)

// crowded returns a database of 100,000 assets, with the hall spawned and some others cached.
func crowded(t testing.TB) *db.DB {
	drafts := append(hall(t), texture(markup+".png", 4, green))
	for i := 0; len(drafts) < crowd; i++ {
		folder := fmt.Sprintf("world/region %d/block %02d/", i%7, i%(3+i%7*5))
		if i%10 == 0 {
			drafts = append(drafts, texture(fmt.Sprintf("%stile %05d.png", folder, i), 4<<(i%3), [4]byte{byte(i / 5), byte(i * 3), 160, 255}))
		} else {
			drafts = append(drafts, dbtest.Data(fmt.Sprintf("%sprop %05d.bin", folder, i), make([]byte, 16+i%500)))
		}
	}
	d := dbtest.Open(t, db.Options{Budget: 16 << 20}, dbtest.Pak(t, pak.Raw, drafts...))
	dbtest.Spawn(t, d, "levels/hall.scene")
	d.Settle()
	return d
}

// A browser is a tab of headless Chromium.
type browser struct {
	*testing.T
	ctx context.Context
}

func browse(t *testing.T, chromium, url string) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); quit(); stop() })
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 720))
	complaints := chromedp.Console(ctx)
	b.do(chromedp.Navigate(url))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range complaints {
			if err == nil {
				t.Errorf("the browser's console says: %+v", message)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-done })
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	require.NoError(b, chromedp.Do(b.ctx, steps...))
}

// until waits for a script to give a text.
func (b browser) until(script, want string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
		if got == want || b.ctx.Err() != nil || time.Now().After(deadline) {
			require.Equal(b, want, got, "%s: %v", script, err)
			return
		}
	}
}

func all(selector string) string {
	return "[...document.querySelectorAll(" + strconv.Quote(selector) + ")]"
}

// sees waits until the elements that a selector finds have these texts, joined by bars.
func (b browser) sees(selector, want string) {
	b.Helper()
	b.until(all(selector)+`.map(e => e.textContent).join("|")`, want)
}

// click clicks the first element that a selector finds with a text in it, once there is one.
func (b browser) click(selector, text string) {
	b.Helper()
	b.until(fmt.Sprintf(`%s.filter(e => e.textContent.includes(%q)).slice(0, 1).map(e => e.click()).length`, all(selector), text), "1")
}

func (b browser) search(field, text string) {
	b.Helper()
	b.until(all(field)+".map(e => e.select()).length", "1")
	b.do(chromedp.SendKeys(chromedp.CSS(field), text))
}

// shoot saves a screenshot in the folder $QUARRY_SCREENSHOTS, if that is set.
func (b browser) shoot(name string) {
	if folder := os.Getenv("QUARRY_SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o666))
	}
}

func TestThePageInChromium(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	chromium := testenv.Tool(t, "chromium")
	g := play(t, crowded(t), Options{Title: markup})
	url, err := g.Listen("")
	require.NoError(t, err)
	b := browse(t, chromium, url)
	b.sees("#link", "live")
	b.until(all("#found")+`[0].textContent.split(" ·")[0]`, "100,000 assets")
	b.until(all("#rows .row")+".length < 100", "true")
	b.shoot("assets")

	b.namesStayText(g)
	b.scrollsToTheEnd()
	b.followsHoldersToTheTree()
	b.zoomsTheTreemap()
	b.chartsFollowTheGame(g)
	g.do(func() { b.sees("#link", "paused") })
	b.sees("#link", "live")
}

func (b browser) namesStayText(g *game) {
	g.do(func() {
		node, err := g.d.Scene().Create(g.d.Scene().Root(), markup, simd.Identity())
		require.NoError(b, err)
		require.NoError(b, g.d.Scene().SetProp(node, markup, markup))
		_, err = g.d.Scene().Create(node, "a\u202eb\n", simd.Identity())
		require.NoError(b, err)
	})
	b.search("#search", "ONERROR")
	b.sees("#rows .name", markup+".png")
	b.click("#rows .row", "")
	b.sees("aside h2", markup+".png")
	b.shoot("markup")
	b.click("nav a", "Scene")
	b.click("#tree .label", "onerror")
	b.sees("aside h2, aside dt:last-of-type, aside dd:last-of-type", markup+"|"+markup+"|"+markup)
	b.click("#tree .chosen .twist", "")
	b.sees("#tree .chosen + * .label", `"a\u202eb\n"`)
	b.until(all("main b, h1 b, img[src=x]")+".length", "0")
	b.until("document.title", markup+" · Quarry")
	b.click("nav a", "Assets")
}

func (b browser) scrollsToTheEnd() {
	b.search("#search", kb.Backspace)
	b.until(all("#extent")+"[0].offsetHeight", "3600000")
	b.until(all("#scroller")+".map(e => { e.scrollTop = e.scrollHeight; return true })", "true")
	const lastOnScreen = `document.elementFromPoint(300, innerHeight - 5).closest(".row")?.querySelector(".name").textContent`
	b.until(lastOnScreen, "world/region 6/block 32/tile 99560.png")
	b.shoot("end")

	b.click("#columns button", "Size")
	b.sees("#rows .row:first-child .name", "textures/oak.png")
	const firstPixel = `.map(image => { const c = new OffscreenCanvas(1, 1).getContext("2d"); c.drawImage(image, 0, 0); return c.getImageData(0, 0, 1, 1).data })`
	b.until(all("#rows .row:first-child img")+firstPixel, "0,255,0,255")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), kb.ArrowDown))
	b.until(all("aside .preview")+firstPixel, "255,0,0,255")
}

func (b browser) followsHoldersToTheTree() {
	b.sees("aside .holders .link > :last-child", "models/oak.material|models/table.mesh|levels/hall.scene › table|levels/hall.scene")
	b.shoot("holders")
	b.click("aside .link", "› table")
	b.sees("#tree .chosen .label", "table")
	b.search("#find", "CUP"+kb.Enter)
	b.click("#matches .link", "cup")
	b.sees("#tree .chosen .label, aside h2", "cup|cup")
	b.shoot("scene")
}

func (b browser) zoomsTheTreemap() {
	b.click("nav a", "Memory")
	b.sees("#treemap > .tile:first-child > .caption", "textures/oak.png84.0 KiB")
	b.until(all("#measure")+`.map(e => { e.value = "size"; return e.dispatchEvent(new Event("change")) })`, "true")
	b.until(all("#total")+`[0].textContent.match(/in (.*);/)?.[1]`, "99,999 assets") // a material has no bulk data
	b.shoot("treemap")
	b.click(".tile .tile > .caption", "region 3/")
	b.sees("#crumbs button", "Everything ›|world/|region 3/")
	const area = `.reduce((sum, e) => sum + parseFloat(e.style.width) * parseFloat(e.style.height), 0)`
	b.until(fmt.Sprintf("(%s%s / %s.map(e => e.clientWidth * e.clientHeight)).toFixed(3)", all("#treemap > .tile"), area, all("#treemap")), "1.000")
	b.sees("#treemap > .tile:nth-child(n+19)", "")
}

func (b browser) chartsFollowTheGame(g *game) {
	b.click("nav a", "Budgets")
	g.do(func() {
		_, err := g.d.Create(dbtest.Data("big.bin", make([]byte, 20<<20)))
		require.NoError(b, err)
	})
	b.sees("figure:first-child .over", "20.1 MiB of 16.0 MiB")
	b.until(all("figure:first-child polyline")+".map(line => Math.round(line.points[line.points.length - 1].y)).reduce((used, budget) => used < budget)", "true")
	b.shoot("budgets")
}

// BenchmarkCrowd times what the page asks of a game that has 100,000 assets.
func BenchmarkCrowd(b *testing.B) {
	in := New(crowded(b), Options{})
	b.Run("frame", func(b *testing.B) {
		for b.Loop() {
			in.Update()
		}
	})
	b.Run("census", func(b *testing.B) {
		for b.Loop() {
			in.census.expires = time.Time{}
			in.census.current(in.d)
		}
	})
	in.census.expires = time.Now().Add(time.Hour)
	for _, c := range [][2]string{
		{"scroll", "assets&first=50000&count=80"}, {"search", "assets&search=block+123&count=80"},
		{"sort", "assets&sort=size&count=80"}, {"treemap", "treemap&measure=size"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, 200, serve(in, local("ask="+c[1])).Code)
			}
		})
	}
}
